#include <cstddef>
#include <cstdint>

#include "boundary.hpp"
#include "space/boundary.hpp"
#include "space/check_grid.hpp"
#include "space/section.hpp"

namespace ifc::abi {
namespace {

struct Solid {
  Grid mesh;
  Cells faces = {};
  std::vector<std::uint32_t> owners = {};
  Section cut = {};
};

}  // namespace

/// From points (points, 3) and the arrays of some solid Cells.
IFC_EXPORT Handle* ifc_solid(const double* points, std::size_t point_count, const CellType* types,
                             const std::uint32_t* ends, std::size_t cell_count,
                             const std::uint32_t* nodes, std::size_t node_count) {
  return guarded([&] {
    Solid solid{
        {{point_count},
         {points, points + 3 * point_count},
         {{types, types + cell_count}, {nodes, nodes + node_count}, {ends, ends + cell_count}}}};
    check_grid(solid.mesh, "the picture's mesh");
    solid.faces = boundary(solid.mesh, &solid.owners);
    return box(std::move(solid));
  });
}

/// The arrays of its boundary's Cells, and the cell of each face.
IFC_EXPORT const std::uintptr_t* ifc_solid_faces(Handle* handle) {
  const Solid& solid = unbox<Solid>(handle);
  return reply_arrays(solid.faces.types, solid.faces.nodes, solid.faces.ends, solid.owners);
}

/// The arrays of a Section. The points may have moved.
IFC_EXPORT const std::uintptr_t* ifc_solid_cut(Handle* handle, const double* points,
                                               std::size_t axis, double place) {
  return guarded([&] {
    auto& [mesh, faces, owners, cut] = unbox<Solid>(handle);
    cut = section(mesh.cells, {points, mesh.coords.size()}, axis, place);
    return reply_arrays(cut.from, cut.to, cut.shares, cut.owners);
  });
}

}  // namespace ifc::abi
