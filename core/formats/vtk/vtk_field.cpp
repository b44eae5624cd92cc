#include "formats/vtk/vtk_field.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "data/channel_groups.hpp"
#include "formats/arrays.hpp"
#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "formats/vtk/vtk_mesh.hpp"
#include "ifc/limits.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::vtk {
namespace {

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
