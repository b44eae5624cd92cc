#pragma once

#include "field_writer.hpp"

namespace ifc::command {

/// The grid's axis along VTK's x, y or z. A grid without an extent is a picture, as in an array:
/// its last axis, which like VTK's x varies fastest, goes first.
inline std::size_t grid_axis(const Grid& grid, std::size_t vtk_axis) {
  return grid.unstructured() || !grid.extent.empty() ? vtk_axis : grid.dimensions() - 1 - vtk_axis;
}

inline bool has_cell_values(const FieldSet& fields) {
  const Grid& grid = fields.grid;
  return grid.unstructured() ? grid.cell_centred()
                             : fields.centering == Centering::cell && !grid.shape.empty();
}

/// The fields' grid as points in three dimensions, with cells that ParaView can show. A plane whose
/// axes are called x and z lies along those.
Grid vtk_mesh(const FieldSet& fields);

}  // namespace ifc::command
