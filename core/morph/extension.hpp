#pragma once

#include <Eigen/Core>
#include <memory>
#include <span>
#include <vector>

#include "morph/skin.hpp"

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

/// Unit columns for the directions in which a node may move. A held node has none.
using Freedom = Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, 3>;

/// Moves the free nodes of a mesh smoothly after the bound ones: by the affine map that fits those
/// best, plus the solution of div(k grad u) = 0 for the rest of their move.
class Extension {
 public:
  /// A node is free if it may move along every axis of the mesh.
  Extension(const Grid& mesh, const std::vector<Freedom>& freedoms, const Stiffness& k);

  /// Reads the rows of the bound nodes, lets them slide where they may, and sets the others.
  /// Threads may share one.
  void extend(Points& positions) const;

 private:
  class System;
  std::shared_ptr<const System> system_;
};

/// Those nodes are held, and the others free.
std::vector<Freedom> holding(const Grid& mesh, std::span<const std::uint32_t> held);

/// For each node of a boundary, in how many directions it is flat: 2 on a plane, 1 along a straight
/// edge, and 0 at a corner or where it is curved.
std::vector<std::uint8_t> count_flat_directions(const Skin& skin);

/// The boundary's nodes may move in that many of their flattest directions, and the others freely.
std::vector<Freedom> sliding(const Grid& mesh, const Skin& skin,
                             std::span<const std::uint8_t> flat);

}  // namespace ifc::morph
