#pragma once

#include <vector>

#include "space/geometry.hpp"

namespace ifc {

// The part of a mesh that lies in a box, whose sides may be infinite. These throw an Error if
// there is none.

[[noreturn]] void refuse_empty_box(const Grid& grid);

/// The box, cut down to the mesh's bounds.
BoundingBox region_box(const Grid& grid, const BoundingBox& box);

/// The sum of weight times value is the integral there. Where the box has no depth along an axis,
/// it is the integral over that line or plane. Cells are clipped, as space/clip.hpp says; nodes
/// without cells are sampled on a lattice.
std::vector<double> region_weights(const Grid& grid, Centering centering, const BoundingBox& box);

/// It may have none.
std::vector<std::size_t> region_nodes(const Grid& grid, Centering centering,
                                      const BoundingBox& box);

}  // namespace ifc
