#pragma once

#include <functional>

#include "space/geometry.hpp"

namespace ifc {

/// Whether its cells are all lines, triangles or tetrahedra, with straight sides.
bool has_only_simplices(const Grid& mesh);

/// Halves the longest edge of each such cell that `is_coarse`, given its centre and that edge's
/// length, and every cell on those edges, so the mesh stays conforming. False if there were none.
bool bisect_cells(Grid& mesh, const std::function<bool(const Position&, double)>& is_coarse);

}  // namespace ifc
