#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mesh/cell_shape.hpp"
#include "mesh/point_tree.hpp"

namespace ifc {

/// A point's place in a mesh, and the weights on nodes that give a field's value there. The search
/// is local, so well outside skewed or curved cells, the distance is only an upper bound.
struct CellPoint {
  std::size_t cell = 0;                 ///< The one that holds it, or else the nearest.
  double distance = BoundingBox::kFar;  ///< From that cell: 0 inside it.
  std::size_t size = 0;
  std::array<std::uint32_t, kMostElementNodes> nodes{};
  /// The shape functions. Outside, they go on linearly for about a cell, and then level off.
  std::array<double, kMostElementNodes> weights{};
};

/// Finds the cells that hold points. Threads may share one.
class CellLocator {
 public:
  /// The mesh must have cells, and outlive the locator.
  explicit CellLocator(const Grid& mesh);

  [[nodiscard]] CellPoint locate(const Position& query) const;

 private:
  struct Piece {
    std::uint32_t cell = 0;
    std::uint32_t piece = 0;
  };

  /// Fills pieces_ and boxes_, and returns a node for each.
  std::vector<MeshNode> list_pieces();

  const Grid& mesh_;
  std::vector<Piece> pieces_;
  std::vector<BoundingBox> boxes_;
  PointTree tree_;
};

}  // namespace ifc
