#pragma once

#include <optional>
#include <vector>

#include "space/clip.hpp"
#include "space/regions.hpp"

namespace ifc {

// The part of a mesh that lies in a box, whose sides may be infinite. These throw an Error if
// there is none.

[[noreturn]] void refuse_empty_box(const Grid& grid);
[[noreturn]] void refuse_on_surface();

/// The box, cut down to the mesh's bounds.
BoundingBox region_box(const Grid& grid, const BoundingBox& box);

/// Weights whose sum with a field's values is its integral in the box. Where that has no depth
/// along an axis, it is the integral over the line or plane. Cells are clipped, as space/clip.hpp
/// says; nodes without cells are sampled on a lattice. On an axisymmetric mesh they hold 2 pi r.
class RegionWeights {
 public:
  /// The grid must outlive it.
  RegionWeights(const Grid& grid, Centering centering, const BoundingBox& box);

  /// For where the grid's points now lie. Returns the weights' sum.
  double weigh(std::vector<double>& weights);

 private:
  const Grid& grid_;
  Centering centering_;
  BoundingBox box_;
  std::optional<Clipper> clipper_;
  std::optional<MeshPart> turned_;  ///< All the cells of an axisymmetric mesh.
};

/// It may have none.
std::vector<std::size_t> region_nodes(const Grid& grid, Centering centering,
                                      const BoundingBox& box);

}  // namespace ifc
