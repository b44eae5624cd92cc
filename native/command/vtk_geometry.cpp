#include "vtk_geometry.hpp"

#include <algorithm>
#include <set>

#include "space/boundary.hpp"
#include "space/geometry.hpp"

namespace ifc::command {
namespace {

/// VTK's axis for each of the grid's.
std::vector<std::size_t> vtk_axes(const Grid& grid) {
  std::vector<std::size_t> axes;
  for (const std::string& name : grid.axis_names) {
    if (name == "x" || name == "y" || name == "z") axes.push_back(name[0] - 'x');
  }
  if (std::set(axes.begin(), axes.end()).size() == grid.dimensions()) return axes;
  axes.clear();
  for (std::size_t k = 0; k < grid.dimensions(); ++k) axes.push_back(grid_axis(grid, k));
  return axes;
}

}  // namespace

Grid vtk_mesh(const FieldSet& fields) {
  const Grid& grid = fields.grid;
  Grid points{{grid.point_count()}, grid.points()};
  if (!grid.unstructured()) {
    points = grid;
    for (std::size_t& length : points.shape) length += has_cell_values(fields) ? 1 : 0;
  }
  Grid mesh{{points.nodes()},
            std::vector<double>(3 * points.nodes()),
            grid.unstructured() ? grid.cells : lattice_cells(points)};
  const std::vector<std::size_t> axes = vtk_axes(grid);
  const bool is_cloud = mesh.cells.empty();
  for (std::uint32_t node = 0; node < mesh.nodes(); ++node) {
    const Position position = node_position(points, node);
    for (std::size_t k = 0; k < axes.size(); ++k) mesh.coords[3 * node + axes[k]] = position[k];
    if (is_cloud) mesh.cells.add(CellType::vertex, {&node, 1});
  }
  // A picture's axes are reversed, which turns its cells inside out.
  const bool is_mirrored = !grid.unstructured() && axes.size() == 3 && axes[0] == 2 &&
                           mesh.cells.types[0] == CellType::hexahedron;
  for (std::size_t i = 0; is_mirrored && i < mesh.cells.nodes.size(); i += 4) {
    std::swap(mesh.cells.nodes[i + 1], mesh.cells.nodes[i + 3]);
  }
  return mesh;
}

}  // namespace ifc::command
