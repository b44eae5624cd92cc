#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <span>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc::morph {

/// A row for each node. Axes that a mesh lacks hold zero.
using Points = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

Points points_of(const Grid& mesh);
std::vector<double> to_coords(const Points& points, std::size_t dimensions);

/// What becomes of a mesh's cells when its nodes take other positions.
struct Squeeze {
  double least = 1;           ///< The least ratio of new to old size, anywhere in a cell.
  double inverted_share = 0;  ///< Of the mesh's size.
};

/// Compares with the mesh as it is now. Its cells must outlive this.
class SqueezeGauge {
 public:
  explicit SqueezeGauge(const Grid& mesh);

  [[nodiscard]] Squeeze measure(const Points& positions) const;

 private:
  const Grid* mesh_;
  std::vector<double> spans_;                ///< The Jacobian at each trial point of each cell.
  std::vector<Eigen::RowVector3d> normals_;  ///< Likewise, of a surface.
};

using Sparse = Eigen::SparseMatrix<double>;

/// How much each cell resists being deformed. Stiff cells hand their strain on to others.
class Stiffness {
 public:
  explicit Stiffness(const Grid& mesh) : values_(mesh.cells.size(), 1) {}

  /// A step towards the stiffness that makes the fourth power of the strain least, over these
  /// positions of the mesh.
  void learn_from(const Grid& mesh, std::span<const Points> examples);
  /// The matrix of -div(k grad u) between the cells' corners, for this stiffness k.
  [[nodiscard]] Sparse laplacian(const Grid& mesh) const;

 private:
  std::vector<double> values_;
};

}  // namespace ifc::morph
