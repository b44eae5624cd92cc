#pragma once

#include <string>

#include "ifc/grid.hpp"

namespace ifc {

/// Throws an Error, which starts with `owner`, for a grid that is malformed or past the limits.
/// The rest of this folder takes grids that have passed.
void check_grid(const Grid& grid, const std::string& owner);

/// The highest node number that the cells name, or 0.
std::uint32_t last_node(const Cells& cells);

}  // namespace ifc
