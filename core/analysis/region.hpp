#pragma once

#include <vector>

#include "space/geometry.hpp"

namespace ifc {

// The part of a mesh that lies in a box, whose sides may be infinite. Both throw an Error if there
// is none.

/// The sum of weight times value is the integral there. Where the box has no depth along an axis,
/// it is the integral over that line or plane. Cells are clipped, as space/clip.hpp says; nodes
/// without cells are sampled on a lattice.
std::vector<double> region_weights(const Grid& grid, Centering centering, const BoundingBox& box);

std::vector<std::uint32_t> region_nodes(const Grid& grid, Centering centering,
                                        const BoundingBox& box);

}  // namespace ifc
