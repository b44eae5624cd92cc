#pragma once

#include <string>
#include <vector>

#include "formats/arrays.hpp"

namespace ifc::formats {

/// The columns headed x, y and z, or r and one of them, also as ParaView and Fluent spell them.
Shape position_columns(const std::vector<std::string>& header);

/// Node positions from a table's position columns, or from an array of shape (nodes),
/// (..., 1 to 3) or (1 to 3, nodes).
Grid to_coords(Array array);

/// Solvers write a plane with three coordinates, of which one is the same on every node.
Grid without_constant_axes(Grid grid);

}  // namespace ifc::formats
