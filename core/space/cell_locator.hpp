#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "space/element.hpp"
#include "space/point_tree.hpp"

namespace ifc {

/// A point's place in a mesh. Its weights are the shape functions; outside, they go on linearly for
/// about a cell, and then level off. The search is local, so well outside skewed or curved cells,
/// the distance is only an upper bound.
struct CellPoint : Stencil {
  std::size_t cell = 0;                 ///< The one that holds it, or else the nearest.
  double distance = BoundingBox::kFar;  ///< From that cell: 0 inside it.
};

/// Finds the cells that hold points. Threads may share one.
class CellLocator {
 public:
  /// The mesh must have cells, and outlive the locator.
  explicit CellLocator(const Grid& mesh);

  /// Call when the mesh's points have moved. Makes no heap allocation.
  void follow_mesh();

  /// Where a search may start. Making many at once takes a fraction of the time that they save.
  using Guess = std::int32_t;
  static constexpr Guess kNoGuess = -1;
  [[nodiscard]] std::vector<Guess> guess(std::span<const MeshNode> points) const;

  [[nodiscard]] CellPoint locate(const Position& query, Guess guess = kNoGuess) const;

 private:
  struct Piece {
    std::uint32_t cell = 0;
    std::uint32_t piece = 0;
    double bulge = 0;  ///< The element's, or 0 if it is straight.
  };

  /// Fills pieces_, and returns a node for each.
  std::vector<MeshNode> list_pieces();

  const Grid& mesh_;
  std::vector<Piece> pieces_;  ///< In the order of the tree's nodes, as the boxes are.
  PointTree tree_;
  std::vector<BoundingBox> boxes_;
  bool is_straight_ = true;  ///< Whether no piece has a bulge.
};

}  // namespace ifc
