#pragma once

#include <cstdint>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc {

/// Whether its lists add up, and name only what the grid has.
bool is_sound(const Region& region, const Grid& grid);

/// Whether it is the half plane of a body of revolution: its two axes are called r and z.
bool is_axisymmetric(const Grid& grid);

/// Which of such a plane's axes is r.
inline std::size_t radial_axis(const Grid& grid) {
  return grid.axis_names[0] == "r" || grid.axis_names[0] == "R" ? 0 : 1;
}

/// Some cells of a mesh, or some of their sides.
struct MeshPart {
  Cells elements;
  std::vector<std::uint32_t> owners;  ///< The cell of each.
};

/// A regular grid as a mesh with the same nodes. Any other is as it was.
Grid as_mesh(const Grid& grid, Centering centering);

// These take a mesh with cells. Points in one place count as one, as where a file's pieces meet.

MeshPart all_cells(const Grid& mesh);
/// Its sides that touch no other, facing outward.
MeshPart outer_boundary(const Grid& mesh);
/// It is empty if the region's sides lie inside the mesh.
MeshPart part_of(const Grid& mesh, const Region& region);

/// For a layer of cells that has become one of its faces. `origins` has the old number of each
/// point that is left. Sides that lay in the two faces go.
void keep_crossing_sides(std::vector<Region>& regions, std::span<const std::uint32_t> origins);

}  // namespace ifc
