#include "formats/vtk/vtk_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "formats/vtk/cell_types.hpp"
#include "formats/vtk/polyhedra.hpp"
#include "space/cell_shape.hpp"
#include "space/check_grid.hpp"
#include "space/fixed_axes.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::vtk {
namespace {

constexpr const char* kGhostNote =
    "cells and points that vtkGhostType marks as hidden or duplicate are left out, as in VTK";

std::vector<std::uint32_t> first_rows(std::size_t count) {
  auto rows = with_room_for<std::vector<std::uint32_t>>(count);
  rows.resize(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::size_t dimensions_of(CellType type) { return find_shape(type)->dimensions; }

/// Whether a mesh can take them as they are.
bool are_plain(const Cells& cells) {
  const CellType first = cells.types[0];
  return first != CellType::polygon && first != CellType::polyhedron &&
         find_shape(first) != nullptr &&
         std::count(cells.types.begin(), cells.types.end(), first) == std::ssize(cells.types);
}

/// Takes them out of the file. A hidden point hides its cells, but a duplicate one is needed.
CellConverter take_visible_cells(File& file) {
  const std::vector<std::uint8_t> of_cells = ghost_flags(file.cell_data);
  const std::vector<std::uint8_t> of_points = ghost_flags(file.point_data);
  if (of_cells.empty() && of_points.empty() && !file.cells.empty() && are_plain(file.cells)) {
    std::vector<std::uint32_t> rows = first_rows(file.cells.size());
    return {std::move(file.cells), std::move(rows)};
  }
  const auto is_hidden = [&](std::size_t point) { return (of_points[point] & kHiddenPoint) != 0; };
  CellConverter ours;
  std::size_t ghosts = 0;
  for (std::uint32_t row = 0; row < file.cells.size(); ++row) {
    const auto nodes = file.cells.nodes_of(row);
    if ((!of_cells.empty() && (of_cells[row] & (kDuplicate | kRefinedCell | kHiddenCell)) != 0) ||
        (!of_points.empty() && std::any_of(nodes.begin(), nodes.end(), is_hidden))) {
      ++ghosts;
    } else {
      ours.add(file, row);
    }
  }
  if (ghosts > 0 && ghosts == file.cells.size())
    fail(file.source, " has only cells that its ", kGhostArray, " marks as hidden or duplicate");
  if (ghosts > 0) file.notes.emplace_back(kGhostNote);
  file.cells = {};
  return ours;
}

Mesh cloud_of(File& file) {
  const std::vector<std::uint8_t> flags = ghost_flags(file.point_data);
  Mesh mesh;
  for (std::uint32_t point = 0; point < file.points.size() / 3; ++point) {
    if (!flags.empty() && (flags[point] & (kDuplicate | kHiddenPoint)) != 0) continue;
    mesh.point_rows.push_back(point);
    for (std::size_t k = 0; k < 3; ++k)
      mesh.grid.coords.push_back(file.points[std::size_t{3} * point + k]);
  }
  if (mesh.point_rows.empty())
    fail(file.source, " has only points that its ", kGhostArray, " marks as hidden or duplicate");
  if (mesh.grid.coords.size() < file.points.size()) file.notes.emplace_back(kGhostNote);
  mesh.grid.shape = {mesh.point_rows.size()};
  check_grid(mesh.grid, file.source);
  return mesh;
}

/// Moves the cells of less than the highest dimension out of `all`.
CellConverter take_lower_cells(CellConverter& all) {
  if (are_plain(all.cells)) return {};
  std::size_t highest = 0;
  for (const CellType type : all.cells.types) highest = std::max(highest, dimensions_of(type));
  CellConverter main;
  CellConverter lower;
  for (std::size_t cell = 0; cell < all.cells.size(); ++cell) {
    CellConverter& own = dimensions_of(all.cells.types[cell]) < highest ? lower : main;
    own.cells.add(all.cells.types[cell], all.cells.nodes_of(cell));
    own.rows.push_back(all.rows[cell]);
  }
  all = std::move(main);
  return lower;
}

/// Tells whether a point of the file is one of the mesh's, or lies where one does: a boundary that
/// was a block of its own has points of its own.
class MeshPoints {
 public:
  MeshPoints(const Mesh& mesh, std::span<const double> of_file)
      : mesh_(mesh), of_file_(of_file), box_(bounding_box(mesh.grid)) {}

  bool holds(std::uint32_t point) {
    if (std::binary_search(mesh_.point_rows.begin(), mesh_.point_rows.end(), point)) return true;
    if (sorted_.empty()) {
      for (const std::uint32_t row : mesh_.point_rows) sorted_.push_back(rounded(row));
      std::sort(sorted_.begin(), sorted_.end());
    }
    return std::binary_search(sorted_.begin(), sorted_.end(), rounded(point));
  }

 private:
  /// To about single precision.
  [[nodiscard]] Position rounded(std::uint32_t point) const {
    const double step = std::max(box_.longest_extent(), 1e-100) / (1U << 20U);
    Position steps = difference(position_in(of_file_, 3, point), box_.low);
    for (double& count : steps) count = std::round(count / step);
    return steps;
  }

  const Mesh& mesh_;
  std::span<const double> of_file_;
  BoundingBox box_;
  std::vector<Position> sorted_;
};

/// What a solver did not solve for, such as a line of construction, it writes as zero or NaN.
bool has_value(std::span<const Component> components, const DataArray* Component::*place,
               std::size_t row) {
  return std::any_of(components.begin(), components.end(), [&](const Component& own) {
    const DataArray* array = own.*place;
    const auto test = [&](const auto& all) {
      return std::abs(all[row * array->components + own.index]) > 0;
    };
    return array != nullptr && std::visit(test, array->values);
  });
}

/// Meshers write the faces and the edges of a body as cells too. Others are parts in their own
/// right.
void leave_out_lower_cells(const CellConverter& lower, const Mesh& mesh,
                           std::span<const Component> components, File& file) {
  const char* body = dimensions_of(mesh.cells().types[0]) == 3 ? "solids" : "shells";
  MeshPoints points(mesh, file.points);
  bool any_apart = false;
  for (std::size_t cell = 0; cell < lower.cells.size(); ++cell) {
    const CellShape& shape = *find_shape(lower.cells.types[cell]);
    auto corners = lower.cells.nodes_of(cell);
    if (shape.type != CellType::polygon && corners.size() > shape.corners)
      corners = corners.first(shape.corners);
    for (const std::uint32_t point : corners) {
      if (points.holds(point)) continue;
      any_apart = true;
      if (!has_value(components, &Component::at_points, point) &&
          !has_value(components, &Component::at_cells, lower.rows[cell])) {
        continue;
      }
      fail(file.source, " has ", shape.dimensions == 2 ? "shells" : "beams", " beside its ", body,
           ", such as cell ", lower.rows[cell],
           ", and a mesh of both is not supported: export each ",
           "kind for a model of its own (Extract Cells By Type in ParaView)");
    }
  }
  file.notes.push_back(message("only the ", body, " are read: faces and edges that lie on them",
                               any_apart ? ", or hold no values," : "",
                               " are left out, with any values of their own"));
}

}  // namespace

Mesh take_mesh(File& file, std::span<const Component> components) {
  if (file.lattice) spell_out_lattice(file, *file.lattice);
  const std::size_t points = file.points.size() / 3;
  if (points == 0) fail(file.source, " has no points");
  if (last_node(file.cells) >= points)
    fail(file.source, " is damaged: its cells name points that it lacks");
  const std::size_t earlier_notes = file.notes.size();
  CellConverter ours = take_visible_cells(file);
  if (ours.cells.empty()) return cloud_of(file);
  CellConverter lower = take_lower_cells(ours);
  if (ours.cells.nodes.empty()) fail(file.source, " is damaged: its cells have no points");

  Submesh kept = extract_cells(lower.cells.empty() ? std::exchange(file.points, {}) : file.points,
                               3, std::move(ours.cells));
  Mesh mesh{std::move(kept.grid), std::move(kept.origins), std::move(ours.rows)};
  const std::vector<CellType>& types = mesh.grid.cells.types;
  const bool has_polyhedra = std::count(types.begin(), types.end(), CellType::polyhedron) > 0;
  if (has_polyhedra) check_grid({mesh.grid.shape, mesh.grid.coords}, file.source);
  const bool is_sound = !has_polyhedra || fill_polyhedra(mesh.grid);
  check_grid(mesh.grid, file.source);
  if (!lower.cells.empty()) leave_out_lower_cells(lower, mesh, components, file);
  mesh.lower = std::move(lower);
  if (mesh.point_rows.size() < points && file.notes.size() == earlier_notes)
    file.notes.emplace_back("points that belong to no line, face or solid are left out");
  if (!is_sound) {
    std::swap(mesh.unsound, mesh.grid.cells);
    file.notes.emplace_back(
        "polyhedra that are open, or too hollow to be star-shaped, are not supported as cells, so "
        "the mesh is read as nodes alone and its integrals are only estimates; for exact ones use "
        "foamToVTK -poly-decomp, or Tetrahedralize in ParaView");
  }
  return mesh;
}

bool is_plain_image(const File& file) {
  if (!file.lattice || !file.points.empty()) return false;
  const Lattice& lattice = *file.lattice;
  return lattice.direction == Lattice().direction && lattice.ticks == Lattice().ticks &&
         *std::min_element(lattice.spacing.begin(), lattice.spacing.end()) >= 0 &&
         ghost_flags(file.point_data).empty() && ghost_flags(file.cell_data).empty();
}

Mesh image_mesh(const Lattice& lattice, bool at_cells) {
  Mesh mesh;
  const Position start = lattice.start();
  for (std::size_t k = 0; k < 3; ++k) {
    const std::size_t steps = lattice.points[k] - 1;
    mesh.grid.shape.push_back(at_cells ? std::max<std::size_t>(steps, 1) : steps + 1);
    mesh.grid.extent.insert(mesh.grid.extent.end(),
                            {start[k], start[k] + lattice.spacing[k] * static_cast<double>(steps)});
    mesh.grid.axis_names.emplace_back(1, "xyz"[k]);
  }
  const std::size_t nx = mesh.grid.shape[0], ny = mesh.grid.shape[1], nz = mesh.grid.shape[2];
  for (std::size_t node = 0; node < nx * ny * nz; ++node) {
    const std::size_t row = node / (ny * nz) + nx * (node / nz % ny + ny * (node % nz));
    (at_cells ? mesh.cell_rows : mesh.point_rows).push_back(static_cast<std::uint32_t>(row));
  }
  for (std::size_t k = 3; k-- > 0;) {
    if (lattice.points[k] == 1) mesh.grid = without_axis(std::move(mesh.grid), k, start[k]);
  }
  return mesh;
}

}  // namespace ifc::formats::vtk
