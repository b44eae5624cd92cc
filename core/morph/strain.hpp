#pragma once

#include <Eigen/Core>
#include <functional>
#include <span>
#include <vector>

#include "space/cell_shape.hpp"

namespace ifc::morph {

/// A row for each node. Axes that a mesh lacks hold zero.
using Points = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

Points points_of(const Grid& mesh);
std::vector<double> to_coords(const Points& points, std::size_t dimensions);

/// The gradients of a surface's or a solid's shape functions along it, at one point of a cell.
struct CellSample {
  std::size_t cell = 0;
  std::span<const std::uint32_t> nodes;
  Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, kMaxElementNodes> gradients;  ///< A column each.
  double size = 0;  ///< The area or volume that it stands for.
};

enum class Nodes { corners, all };

/// Visits enough points of each cell to integrate over it, and to see it turn over.
void for_each_sample(const Grid& mesh, Nodes nodes,
                     const std::function<void(const CellSample&)>& visit);

/// What becomes of a mesh's cells when its nodes take other positions.
struct Squeeze {
  double least = 1;           ///< The least ratio of new to old size, anywhere in a cell.
  double inverted_share = 0;  ///< Of the mesh's size.
};
Squeeze measure_squeeze(const Grid& mesh, const Points& positions);

/// How much each cell resists being deformed. Stiff cells hand their strain on to others.
class Stiffness {
 public:
  explicit Stiffness(const Grid& mesh) : values_(mesh.cells.size(), 1) {}

  /// A step towards the stiffness that makes the fourth power of the strain least, over these
  /// positions of the mesh.
  void learn_from(const Grid& mesh, std::span<const Points> examples);
  [[nodiscard]] double of(std::size_t cell) const { return values_[cell]; }

 private:
  std::vector<double> values_;
};

}  // namespace ifc::morph
