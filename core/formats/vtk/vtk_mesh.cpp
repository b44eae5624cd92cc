#include "formats/vtk/vtk_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "space/boundary.hpp"
#include "space/cell_shape.hpp"
#include "space/check_grid.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::vtk {
namespace {

/// A type of VTK's with so many nodes, whose first ones make one of ours.
struct Relative {
  std::uint32_t type;
  std::size_t nodes;
  CellType ours;
};

constexpr auto kRelatives = std::to_array<Relative>({
    {7, 3, CellType::triangle},
    {7, 4, CellType::quad},
    {8, 4, CellType::quad},
    {11, 8, CellType::hexahedron},
    {28, 9, CellType::quadratic_quad},
    {29, 27, CellType::quadratic_hexahedron},
    {32, 18, CellType::quadratic_wedge},
    {33, 24, CellType::quadratic_hexahedron},
    {34, 7, CellType::quadratic_triangle},
    // Lagrange cells of the first and second order.
    {68, 2, CellType::line},
    {68, 3, CellType::quadratic_line},
    {69, 3, CellType::triangle},
    {69, 6, CellType::quadratic_triangle},
    {70, 4, CellType::quad},
    {70, 9, CellType::quadratic_quad},
    {71, 4, CellType::tetrahedron},
    {71, 10, CellType::quadratic_tetrahedron},
    {72, 8, CellType::hexahedron},
    {73, 6, CellType::wedge},
});

/// Adds none for a vertex, and several for a chain of lines or a strip of triangles.
void add_as_ours(Cells& ours, CellType type, std::span<const std::uint32_t> nodes,
                 const std::string& source) {
  const auto number = static_cast<std::uint32_t>(type);
  const auto* relative = std::find_if(
      kRelatives.begin(), kRelatives.end(),
      [&](const Relative& own) { return own.type == number && own.nodes == nodes.size(); });
  if (relative != kRelatives.end()) {
    const std::size_t first = ours.nodes.size();
    ours.add(relative->ours, nodes.first(find_shape(relative->ours)->nodes()));
    // A pixel's and a voxel's corners go row by row.
    for (std::size_t i = 2; (number == 8 || number == 11) && i < nodes.size(); i += 4) {
      std::swap(ours.nodes[first + i], ours.nodes[first + i + 1]);
    }
  } else if (number == 4 || number == 6) {
    const std::size_t size = number == 4 ? 2 : 3;
    for (std::size_t i = 0; i + size <= nodes.size(); ++i) {
      ours.add(size == 2 ? CellType::line : CellType::triangle, nodes.subspan(i, size));
    }
  } else if (find_shape(type) != nullptr || (type == kPolyhedron && !nodes.empty())) {
    ours.add(type, nodes);
  } else if (number > 2) {
    fail(source, " has a cell of VTK type ", number, " with ", nodes.size(),
         " nodes, which is not supported: write cells of the first or second order, or apply ",
         "Tetrahedralize in ParaView");
  }
}

std::size_t dimensions_of(CellType type) {
  return type == kPolyhedron ? 3 : find_shape(type)->dimensions;
}

/// Those of the highest dimension, in our types. Fills `rows` with the place of each in the file.
Cells main_cells(Cells given, std::vector<std::uint32_t>& rows, const std::string& source) {
  if (given.empty()) return given;
  const CellType first = given.types[0];
  if (first != CellType::polygon && find_shape(first) != nullptr &&
      std::count(given.types.begin(), given.types.end(), first) == std::ssize(given.types)) {
    rows = with_room_for<std::vector<std::uint32_t>>(given.size());
    rows.resize(given.size());
    std::iota(rows.begin(), rows.end(), 0);
    return given;
  }
  Cells ours;
  std::vector<std::uint32_t> all_rows;
  for (std::uint32_t cell = 0; cell < given.size(); ++cell) {
    add_as_ours(ours, given.types[cell], given.nodes_of(cell), source);
    all_rows.resize(ours.size(), cell);
  }
  std::size_t highest = 0;
  for (const CellType type : ours.types) highest = std::max(highest, dimensions_of(type));
  return cells_where(ours, [&](std::size_t cell) {
    if (dimensions_of(ours.types[cell]) < highest) return false;
    rows.push_back(all_rows[cell]);
    return true;
  });
}

void spell_out_lattice(File& file, const Lattice& lattice) {
  const auto [nx, ny, nz] = lattice.points;
  for (std::size_t point = file.points.size() / 3; point < lattice.point_count(); ++point) {
    const std::array index{point % nx, point / nx % ny, point / nx / ny};
    for (std::size_t k = 0; k < 3; ++k) {
      double position = lattice.origin[k];
      for (std::size_t j = 0; j < 3; ++j) {
        position +=
            lattice.direction[3 * k + j] * lattice.spacing[j] * static_cast<double>(index[j]);
      }
      file.points.push_back(lattice.ticks[k].empty() ? position : lattice.ticks[k][index[k]]);
    }
  }
  file.cells = lattice_cells(Grid{{nz, ny, nx}});
  // Those go along z first, which is left-handed.
  for (std::size_t i = 0; nx > 1 && ny > 1 && i < file.cells.nodes.size(); i += 4) {
    std::swap(file.cells.nodes[i + 1], file.cells.nodes[i + 3]);
  }
}

void keep_cells(Mesh& mesh, Cells cells) {
  Submesh kept = extract_cells(std::move(mesh.grid.coords), 3, std::move(cells));
  for (std::uint32_t& origin : kept.origins) origin = mesh.point_rows[origin];
  mesh.grid = std::move(kept.grid);
  mesh.point_rows = std::move(kept.origins);
}

/// Whether each point of the lower face has the values of the point above it.
bool faces_agree(const Mesh& mesh, const std::vector<bool>& is_low, const DataArray& array) {
  const auto agree = [&](const auto& values) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    for (std::size_t cell = 0; cell < mesh.grid.cells.size(); ++cell) {
      const auto nodes = mesh.grid.cells.nodes_of(cell);
      for (const std::size_t low : nodes) {
        if (!is_low[low]) continue;
        const auto gap_to = [&](std::size_t node) {
          const Position gap =
              difference(node_position(mesh.grid, node), node_position(mesh.grid, low));
          return is_low[node] ? BoundingBox::kFar : inner_product(gap, gap);
        };
        const std::size_t high = *std::min_element(
            nodes.begin(), nodes.end(), [&](auto a, auto b) { return gap_to(a) < gap_to(b); });
        for (std::size_t c = 0; c < array.components; ++c) {
          const auto at = [&](std::size_t node) {
            return values[mesh.point_rows[node] * array.components + c];
          };
          if (std::abs(at(low) - at(high)) > 1e-6 * largest) return false;
        }
      }
    }
    return true;
  };
  return std::visit(agree, array.values);
}

/// Each cell's side on the lower face, or none unless every cell spans the axis.
Cells lower_sides(const Grid& grid, std::size_t axis, std::vector<bool>& is_low) {
  const BoundingBox box = bounding_box(grid);
  for (std::size_t node = 0; node < is_low.size(); ++node) {
    const double height = box.fraction(axis, grid.coords[3 * node + axis]);
    if (!(std::abs(height - 0.5) > 0.499)) return {};
    is_low[node] = height < 0.5;
  }
  Cells sides;
  std::vector<std::uint32_t> nodes;
  for (std::size_t cell = 0; cell < grid.cells.size(); ++cell) {
    const auto own = grid.cells.nodes_of(cell);
    const auto lies_low = [&](std::size_t place) { return is_low[own[place]]; };
    const auto lows =
        std::count_if(own.begin(), own.end(), [&](auto node) { return is_low[node]; });
    for (const std::vector<std::size_t>& side : sides_of(grid.cells, cell)) {
      if (2 * side.size() != own.size() || std::ssize(side) != lows || side.size() < 2 ||
          !std::all_of(side.begin(), side.end(), lies_low) || sides.size() > cell) {
        continue;
      }
      // Backwards, so that it faces up.
      nodes.clear();
      for (auto place = side.rbegin(); place != side.rend(); ++place) nodes.push_back(own[*place]);
      constexpr std::array kTypes{CellType::line, CellType::triangle, CellType::quad};
      sides.add(kTypes[side.size() - 2], nodes);
    }
    if (sides.size() <= cell) return {};
  }
  return sides;
}

}  // namespace

Mesh take_mesh(File& file) {
  if (file.lattice) spell_out_lattice(file, *file.lattice);
  if (file.points.empty()) fail(file.source, " has no points");
  Mesh mesh{{{file.points.size() / 3}, std::move(file.points)}};
  mesh.point_rows.resize(mesh.grid.nodes());
  std::iota(mesh.point_rows.begin(), mesh.point_rows.end(), 0);
  Cells cells = main_cells(std::move(file.cells), mesh.cell_rows, file.source);
  if (!cells.empty()) {
    if (cells.nodes.empty() || last_node(cells) >= mesh.grid.nodes()) {
      fail(file.source, " is damaged: its cells name points that it lacks");
    }
    keep_cells(mesh, std::move(cells));
  }
  const std::vector<CellType>& types = mesh.grid.cells.types;
  if (std::count(types.begin(), types.end(), kPolyhedron) > 0)
    std::swap(mesh.polyhedra, mesh.grid.cells);
  check_grid(mesh.grid, file.source);
  return mesh;
}

bool peel_thin_axis(Mesh& mesh, std::span<const DataArray* const> point_values) {
  if (mesh.grid.cells.empty()) return false;
  // A strip of shells with values at its points is a surface in its own right.
  if (!point_values.empty() && cell_dimensions(mesh.grid.cells) < 3) return false;
  std::vector<bool> is_low(mesh.grid.nodes());
  for (std::size_t axis = 3; axis-- > 0;) {
    Cells sides = lower_sides(mesh.grid, axis, is_low);
    const auto agrees = [&](const DataArray* array) { return faces_agree(mesh, is_low, *array); };
    if (sides.empty() || !std::all_of(point_values.begin(), point_values.end(), agrees)) continue;
    keep_cells(mesh, std::move(sides));
    return true;
  }
  return false;
}

}  // namespace ifc::formats::vtk
