#pragma once

#include "formats/arrays.hpp"

namespace ifc::formats {

/// The cells of a table with a row of node numbers for each, padded with -1. A row's type follows
/// from its length; where a surface and a solid have that many nodes, from where they lie.
Cells to_cells(const Array& table, const Grid& nodes);

}  // namespace ifc::formats
