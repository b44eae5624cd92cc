#pragma once

#include <string>
#include <vector>

#include "formats/arrays.hpp"

namespace ifc::formats {

/// The axis that a heading may stand for, however a solver spells it: "x", "y", "z", "r", "t", or
/// another such as "distance". Empty if none.
std::string axis_named(std::string_view heading);

/// The columns headed x, y and z, or r and one of them.
Shape position_columns(const std::vector<std::string>& header);

/// Node positions from a table's position columns, or from an array of shape (nodes),
/// (..., 1 to 3) or (1 to 3, nodes).
Grid to_coords(Array array);

/// Solvers write a plane with three coordinates, of which one is the same on every node but for
/// rounding. The axes that stay are named, if they were not.
Grid without_constant_axes(Grid grid);

/// Sets the names and the units of the axes from titles such as "x [mm]".
void set_axis_titles(Grid& grid, const std::vector<std::string>& titles);

/// The cells of a table with a row of node numbers for each, padded with -1. A row's type follows
/// from its length; where a surface and a solid have that many nodes, from where they lie.
Cells to_cells(const Array& table, const Grid& nodes);

}  // namespace ifc::formats
