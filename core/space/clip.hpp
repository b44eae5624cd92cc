#pragma once

#include <memory>
#include <span>

#include "space/element.hpp"

namespace ifc {

/// A side that is typed with the digits of a read-out still takes in the nodes on it. It is a share
/// of the mesh's extent.
inline constexpr double kSideMargin = 1e-5;

/// quadrature_weights() for the part of a mesh's cells that lies in a box.
///
/// They are exact for any field on affine cells, and for a linear field on linear cells with flat
/// faces. Other cells are cut into as many as 8 straight pieces a side. Either way, boxes that tile
/// the mesh add up to the whole: a shell that lies in a side belongs to the box that starts there.
///
/// Along an axis where the box has no depth, they are of the section there. A face between cells
/// counts once, with the mean of the cells' values. Where a plane holds some of a shell's cells and
/// crosses others, it is the area of the first.
///
/// The mesh's points may move between calls. Once it has met their shapes, it allocates only for a
/// section along a line, or through faces that do not match.
class Clipper {
 public:
  /// The mesh must outlive it.
  explicit Clipper(const Grid& mesh);
  ~Clipper();

  /// `whole` is the mesh's bounding box, and `weights` has one for each of its values.
  void weigh(const BoundingBox& whole, const BoundingBox& box, std::span<double> weights);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ifc
