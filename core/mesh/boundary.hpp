#pragma once

#include "ifc/grid.hpp"

namespace ifc {

/// The sides that belong to only one cell, on the grid's own node numbers: the faces of a solid,
/// the edges of a surface or the ends of a curve. Those of quadratic cells are quadratic.
///
/// Faces point outward by the right-hand rule, and edges in two dimensions have the domain on their
/// left. A regular grid's boundary joins its outermost nodes. Throws an Error for coords without
/// cells.
Cells boundary(const Grid& grid);

}  // namespace ifc
