#pragma once

#include "space/cell_shape.hpp"

namespace ifc {

/// Lines, quads or hexahedra between the nodes of a regular grid, along its axes that have several.
Cells lattice_cells(const Grid& grid);

/// Each side of a cell, as the places of its corners among the cell's nodes.
using Sides = std::vector<std::vector<std::size_t>>;
Sides sides_of(const Cells& cells, std::size_t cell);
/// Adds to the places of a side's corners those of the nodes between them. Returns its type.
CellType complete_side(const CellShape& shape, std::vector<std::size_t>& places);

/// The sides that belong to only one cell, on the grid's own node numbers: the faces of a solid,
/// the edges of a surface or the ends of a curve. Those of quadratic cells are quadratic.
///
/// Faces point outward by the right-hand rule, and edges in two dimensions have the domain on their
/// left. A regular grid's boundary joins its outermost nodes. Throws an Error for coords without
/// cells. The cell of each side is added to `owners`.
Cells boundary(const Grid& grid, std::vector<std::uint32_t>* owners = nullptr);

}  // namespace ifc
