#pragma once

#include <string>

#include "ifc/grid.hpp"

namespace ifc {

/// Throws an Error, which starts with `owner`, for a grid that is malformed or past the limits.
/// The rest of this folder takes grids that have passed.
void check_grid(const Grid& grid, const std::string& owner);

}  // namespace ifc
