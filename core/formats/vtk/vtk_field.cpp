
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "data/channel_groups.hpp"
#include "formats/arrays.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/vtk/vtk_file.hpp"
#include "ifc/limits.hpp"
#include "space/boundary.hpp"
#include "space/cell_shape.hpp"
#include "space/check_grid.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::vtk {
namespace {

/// A file's mesh in three dimensions, and where in its arrays each node and cell stands.
struct Mesh {
  /// The cells of the highest dimension, with their points. It has no cells if those are vertices,
  /// or if some are polyhedra.
  Grid grid;
  std::vector<std::uint32_t> point_rows;
  std::vector<std::uint32_t> cell_rows;
  Cells polyhedra = {};  ///< Where the grid cannot hold the cells: each one's points.

  [[nodiscard]] const Cells& cells() const { return polyhedra.empty() ? grid.cells : polyhedra; }
};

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

/// Takes the points and the cells out of the file.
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

/// If the mesh is one cell thick along an axis, keeps only its lower face and returns true. Values
/// at points must be the same on both faces.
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

/// One component of an array, which the points, the cells or both may have.
struct Component {
  std::string name;
  std::size_t index = 0;
  const DataArray* at_points = nullptr;
  const DataArray* at_cells = nullptr;

  [[nodiscard]] const DataArray& array() const {
    return at_cells == nullptr ? *at_points : *at_cells;
  }
};

Names component_names(const DataArray& array) {
  const std::string stem = array.name.empty() ? "value" : array.name;
  if (array.components == 1) return {stem};
  Names endings = component_axes(array.components);
  Names given = array.component_names;
  const bool is_named = !given.empty() && std::count(given.begin(), given.end(), "") == 0;
  if (endings.empty() && is_named) endings = given;
  // A solver may order a tensor in its own way.
  for (std::string& name : given)
    name = lowercase(name) == "xz" && given.size() == 6 ? "zx" : lowercase(name);
  if (is_named && std::is_permutation(given.begin(), given.end(), endings.begin(), endings.end()))
    endings = given;
  for (std::size_t i = endings.size(); i < array.components; ++i) endings.push_back(message(i));
  for (std::string& ending : endings) ending = message(stem, "_", ending);
  return endings;
}

std::vector<Component> all_components(const File& file) {
  std::vector<Component> all;
  for (const auto* arrays : {&file.point_data, &file.cell_data}) {
    for (const DataArray& array : *arrays) {
      std::size_t index = 0;
      for (const std::string& name : component_names(array)) {
        auto same = std::find_if(all.begin(), all.end(), [&](const Component& other) {
          return other.name == name && other.index == index;
        });
        if (same == all.end()) same = all.insert(same, {name, index});
        (arrays == &file.point_data ? same->at_points : same->at_cells) = &array;
        ++index;
      }
      if (all.size() > 2 * limits::kChannels)
        fail(file.source, " is past the limit of ", limits::kChannels, " channels");
    }
  }
  return all;
}

bool has_whole_values(const DataArray& array) {
  const auto all_whole = [](const auto& values) {
    return std::all_of(values.begin(), values.end(),
                       [](auto value) { return value == std::floor(value); });
  };
  return array.is_whole || std::visit(all_whole, array.values);
}

/// Integers count as values only where there is nothing else.
void leave_out_numbering(std::vector<Component>& components, Names& left_out) {
  const auto leave_out = [&](const auto& is_numbering) {
    std::erase_if(components, [&](const Component& component) {
      if (!is_numbering(component.array())) return false;
      if (component.index == 0) left_out.push_back(component.array().name);
      return true;
    });
  };
  leave_out([](const DataArray& array) {
    return names_numbering(array.name) && has_whole_values(array);
  });
  const auto is_real = [](const Component& component) { return !component.array().is_whole; };
  if (std::any_of(components.begin(), components.end(), is_real)) {
    leave_out([](const DataArray& array) { return array.is_whole; });
  }
}

std::vector<Component> pick_components(const std::vector<Component>& all, const Names& wanted,
                                       const std::string& source) {
  const Names names = names_of(all);
  const auto places = find_names(wanted, names, source);
  std::vector<Component> picked;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::size_t before = picked.size();
    if (const auto place = places[i]) {
      picked.push_back(all[*place]);
      continue;
    }
    std::copy_if(all.begin(), all.end(), std::back_inserter(picked),
                 [&](const Component& own) { return own.array().name == wanted[i]; });
    if (picked.size() == before)
      fail(source, " has no ", in_quotes(wanted[i]), ", only ", listed(names));
  }
  return picked;
}

/// A plane case has components out of its plane that are zero but for rounding.
bool is_rounding_of_zero(const DataArray& array, std::size_t index) {
  if (component_axes(array.components).empty()) return false;
  const auto test = [&](const auto& values) {
    double largest = 0;
    for (std::size_t i = 0; i < values.size(); i += array.components) {
      largest = std::max<double>(largest, std::abs(values[i]));
      largest = std::max<double>(largest, std::abs(values[i + 1]));
    }
    for (std::size_t i = index; i < values.size(); i += array.components) {
      if (!(std::abs(values[i]) <= 1e-10 * largest)) return false;
    }
    return std::isfinite(largest);
  };
  return index > 1 && std::visit(test, array.values);
}

template <class Real>
void gather(const DataArray& array, std::size_t index, std::span<const std::uint32_t> rows,
            Real* values) {
  if (is_rounding_of_zero(array, index)) return;
  const auto copy = [&](const auto& all) {
    for (const std::size_t row : rows)
      *values++ = static_cast<Real>(all[row * array.components + index]);
  };
  std::visit(copy, array.values);
}

/// Each point gets the mean of its cells' values, the nearer ones counting for more.
template <class Real>
void average_to_points(const Mesh& mesh, std::span<const double> centres,
                       std::span<const Real> of_cells, Real* values) {
  std::vector<double> sums(mesh.grid.nodes()), weights(sums.size());
  for (std::size_t cell = 0; cell < of_cells.size(); ++cell) {
    for (const std::size_t node : mesh.cells().nodes_of(cell)) {
      const Position gap =
          difference(node_position(mesh.grid, node), position_in(centres, 3, cell));
      const double weight = 1 / std::sqrt(std::max(inner_product(gap, gap), 1e-200));
      sums[node] += weight * of_cells[cell];
      weights[node] += weight;
    }
  }
  for (std::size_t node = 0; node < sums.size(); ++node)
    values[node] = static_cast<Real>(sums[node] / weights[node]);
}

Grid cell_centred_grid(const Mesh& mesh) {
  Grid grid{mesh.grid.shape, mesh.grid.coords, mesh.cells()};
  put_values_at_cells(grid);
  return mesh.polyhedra.empty() ? grid : Grid{grid.shape, grid.coords};
}

template <class Real>
std::vector<Real> mesh_values(const Mesh& mesh, std::span<const Component> components,
                              bool at_cells) {
  const std::size_t nodes = at_cells ? mesh.cell_rows.size() : mesh.point_rows.size();
  auto values = with_room_for<std::vector<Real>>(components.size() * nodes);
  values.resize(components.size() * nodes);
  std::vector<double> centres;
  for (std::size_t c = 0; c < components.size(); ++c) {
    const auto& [name, index, of_points, of_cells] = components[c];
    if (at_cells || of_points != nullptr) {
      gather(at_cells ? *of_cells : *of_points, index, at_cells ? mesh.cell_rows : mesh.point_rows,
             &values[c * nodes]);
      continue;
    }
    if (centres.empty()) centres = cell_centred_grid(mesh).coords;
    std::vector<Real> own(mesh.cell_rows.size());
    gather(*of_cells, index, mesh.cell_rows, own.data());
    average_to_points<Real>(mesh, centres, own, &values[c * nodes]);
  }
  return values;
}

bool is_plain_image(const File& file) {
  if (!file.lattice || !file.points.empty()) return false;
  const Lattice& lattice = *file.lattice;
  return lattice.direction == Lattice().direction && lattice.ticks == Lattice().ticks &&
         *std::min_element(lattice.spacing.begin(), lattice.spacing.end()) >= 0;
}

/// A regular grid whose first axis is x. Axes with a single value are left out.
Mesh image_mesh(const Lattice& lattice, bool at_cells) {
  Mesh mesh;
  std::array<std::size_t, 3> lengths = lattice.points;
  for (std::size_t k = 0; k < 3; ++k) {
    if (at_cells && lengths[k] > 1) --lengths[k];
    if (lengths[k] == 1) continue;
    const double width = lattice.spacing[k] * static_cast<double>(lattice.points[k] - 1);
    mesh.grid.shape.push_back(lengths[k]);
    mesh.grid.extent.insert(mesh.grid.extent.end(), {lattice.origin[k], lattice.origin[k] + width});
    mesh.grid.axis_names.emplace_back(1, "xyz"[k]);
  }
  const auto [nx, ny, nz] = lengths;
  for (std::size_t node = 0; node < nx * ny * nz; ++node) {
    const std::size_t row = node / (ny * nz) + nx * (node / nz % ny + ny * (node % nz));
    (at_cells ? mesh.cell_rows : mesh.point_rows).push_back(static_cast<std::uint32_t>(row));
  }
  return mesh;
}

Field field_of(File& file, const std::vector<Component>& components) {
  const auto all_have = [&](const DataArray* Component::*place) {
    return std::all_of(components.begin(), components.end(),
                       [&](const Component& own) { return own.*place != nullptr; });
  };
  // Where both have every value, the cells' are the solver's own, and the points' are averages.
  const bool at_cells = !components.empty() && all_have(&Component::at_cells);
  const bool averages = !at_cells && !all_have(&Component::at_points);
  const bool is_image = is_plain_image(file) && !averages;
  Mesh mesh = is_image ? image_mesh(file.lattice.value_or(Lattice()), at_cells) : take_mesh(file);
  if (!is_image && (at_cells || averages) && mesh.cell_rows.empty()) {
    fail(file.source, " has values for its vertices only: write them as point data");
  }
  const std::size_t nodes = at_cells ? mesh.cell_rows.size() : mesh.point_rows.size();
  if (nodes > limits::kFieldValues / std::max<std::size_t>(components.size(), 1)) {
    fail(file.source, " is past the limit of ", limits::kFieldValues,
         " values: pick some \"channels\"");
  }

  std::vector<const DataArray*> point_values;
  bool are_floats = true;
  for (const Component& own : components) {
    if (!at_cells && own.at_points != nullptr && own.index == 0)
      point_values.push_back(own.at_points);
    const DataArray& used = !at_cells && own.at_points != nullptr ? *own.at_points : *own.at_cells;
    are_floats = are_floats && std::holds_alternative<std::vector<float>>(used.values);
  }
  bool is_thin = false;
  while (!components.empty() && peel_thin_axis(mesh, point_values)) is_thin = true;

  Field field{.channels = names_of(components)};
  field.values = are_floats ? FieldValues(mesh_values<float>(mesh, components, at_cells))
                            : mesh_values<double>(mesh, components, at_cells);
  if (is_image) {
    field.centering = at_cells ? Centering::cell : Centering::node;
    field.grid = std::move(mesh.grid);
  } else {
    field.grid = without_constant_axes(at_cells ? cell_centred_grid(mesh) : std::move(mesh.grid));
  }
  field.reading = message(field.grid.nodes(), at_cells ? " cells" : " points", " in ",
                          field.grid.dimensions(), "D", is_thin ? ", being one cell thick" : "",
                          mesh.polyhedra.empty() ? "" : ", without its polyhedra",
                          averages ? ", with the cells' values averaged to them" : "");
  return field;
}

}  // namespace

Field to_field(File file, const Names& wanted) {
  std::vector<Component> components = all_components(file);
  Names left_out;
  if (wanted.empty()) {
    leave_out_numbering(components, left_out);
  } else {
    components = pick_components(components, wanted, file.source);
  }
  if (components.empty()) {
    fail(file.source, " has no values at its points or cells",
         left_out.empty() ? "" : ", only the numbering ", listed(left_out));
  }
  Field field = field_of(file, components);
  if (!left_out.empty()) field.reading += "; left out " + listed(left_out);
  return field;
}

Grid to_grid(File file) {
  std::vector<Component> components = all_components(file);
  if (file.lattice && file.points.empty() && components.empty())
    fail(file.source, " has a grid without values");
  Names left_out;
  leave_out_numbering(components, left_out);
  return field_of(file, components).grid;
}

}  // namespace ifc::formats::vtk
