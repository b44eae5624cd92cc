#include "formats/vtk/vtk_field.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "base/text.hpp"
#include "data/channel_groups.hpp"
#include "formats/positions.hpp"
#include "formats/vtk/patches.hpp"
#include "formats/vtk/polyhedra.hpp"
#include "formats/vtk/vtk_mesh.hpp"
#include "ifc/limits.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::vtk {
namespace {

/// A plane case has components out of its plane that are zero but for rounding.
bool is_rounding_of_zero(const DataArray& array, std::size_t index,
                         std::span<const std::uint32_t> rows) {
  if (component_axes(array.components).empty()) return false;
  const auto test = [&](const auto& values) {
    double largest = 0;
    for (const std::size_t row : rows) {
      largest = std::max<double>(largest, std::abs(values[row * array.components]));
      largest = std::max<double>(largest, std::abs(values[row * array.components + 1]));
    }
    for (const std::size_t row : rows) {
      if (!(std::abs(values[row * array.components + index]) <= 1e-10 * largest)) return false;
    }
    return std::isfinite(largest);
  };
  return index > 1 && std::visit(test, array.values);
}

template <class Real>
void gather(const DataArray& array, std::size_t index, std::span<const std::uint32_t> rows,
            Real* values) {
  if (is_rounding_of_zero(array, index, rows)) return;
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
  std::vector<std::size_t> last_cells(sums.size());  // From 1.
  for (std::size_t cell = 0; cell < of_cells.size(); ++cell) {
    for (const std::size_t node : mesh.cells().nodes_of(cell)) {
      if (std::exchange(last_cells[node], cell + 1) == cell + 1) continue;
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

/// `values` is (components, nodes). The file has none at the apexes of polyhedra.
template <class Real>
void interpolate_apexes(const Mesh& mesh, std::span<const Component> components,
                        std::span<Real> values) {
  const std::size_t nodes = mesh.grid.nodes();
  for (std::size_t cell = 0; cell < mesh.cells().size(); ++cell) {
    if (mesh.cells().types[cell] != CellType::polyhedron) continue;
    const auto own = mesh.cells().nodes_of(cell);
    const auto weights = apex_weights(mesh.grid, own);
    for (std::size_t c = 0; c < components.size(); ++c) {
      if (components[c].at_points == nullptr) continue;
      double sum = 0;
      for (const auto& [node, weight] : weights) sum += weight * values[c * nodes + node];
      values[c * nodes + own.back()] = static_cast<Real>(sum);
    }
  }
}

Grid cell_centred_grid(const Mesh& mesh) {
  Grid grid{mesh.grid.shape, mesh.grid.coords, mesh.cells()};
  put_values_at_cells(grid);
  return mesh.unsound.empty() ? grid : Grid{grid.shape, grid.coords};
}

template <class Real>
std::vector<Real> mesh_values(const Mesh& mesh, std::span<const Component> components,
                              bool at_cells) {
  const std::size_t nodes = at_cells ? mesh.cell_rows.size() : mesh.grid.nodes();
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
  if (!at_cells) interpolate_apexes<Real>(mesh, components, values);
  return values;
}

bool all_have(std::span<const Component> components, const DataArray* Component::*place) {
  return std::all_of(components.begin(), components.end(),
                     [&](const Component& own) { return own.*place != nullptr; });
}

/// Where a file's values lie.
struct Layout {
  /// It takes the file's points and cells. `for_values` is false where only the mesh is wanted.
  Layout(File& file, std::span<const Component> components, bool for_values)
      // Where both have every value, the cells' are the solver's own, and the points' are averages.
      : at_cells(!components.empty() && all_have(components, &Component::at_cells)),
        averages(!at_cells && !all_have(components, &Component::at_points)),
        is_image(is_plain_image(file) && !averages),
        mesh(is_image ? image_mesh(file.lattice.value_or(Lattice()), at_cells)
                      : take_mesh(file, components.first(for_values ? components.size() : 0))) {
    if (!is_image && (at_cells || averages) && mesh.cell_rows.empty())
      fail(file.source, " has values for its vertices only: write them as point data");
  }

  bool at_cells, averages, is_image;
  Mesh mesh;
};

Field field_of(File& file, const std::vector<Component>& components, bool for_values) {
  auto [at_cells, averages, is_image, mesh] = Layout(file, components, for_values);
  const std::size_t nodes = at_cells ? mesh.cell_rows.size() : mesh.grid.nodes();
  if (nodes > limits::kFieldValues / std::max<std::size_t>(components.size(), 1)) {
    fail(file.source, " is past the limit of ", limits::kFieldValues,
         " values: pick some \"channels\"");
  }

  bool are_floats = true;
  for (const Component& own : components) {
    const DataArray& used = !at_cells && own.at_points != nullptr ? *own.at_points : *own.at_cells;
    are_floats = are_floats && std::holds_alternative<std::vector<float>>(used.values);
  }

  Field field{.channels = names_of(components), .notes = file.notes};
  field.values = are_floats ? FieldValues(mesh_values<float>(mesh, components, at_cells))
                            : mesh_values<double>(mesh, components, at_cells);
  if (!at_cells && mesh.grid.nodes() > mesh.point_rows.size()) {
    field.notes.emplace_back(
        "each polyhedron gains a node at its centre, after the file's points, with values "
        "interpolated from its corners");
  }
  if (is_image) {
    field.centering = at_cells ? Centering::cell : Centering::node;
    field.grid = std::move(mesh.grid);
  } else {
    std::vector<Region> regions = regions_of(file, mesh);
    field.grid = without_constant_axes(at_cells ? cell_centred_grid(mesh) : std::move(mesh.grid));
    field.grid.regions = std::move(regions);
  }
  field.reading =
      message(field.grid.nodes(), at_cells ? " cells" : " points", " in ", field.grid.dimensions(),
              "D", averages ? ", with the cells' values averaged to them" : "");
  return field;
}

}  // namespace

Field to_field(File file, const Names& wanted) {
  Names left_out;
  const std::vector<Component> components = choose_components(file, wanted, left_out);
  if (components.empty()) {
    fail(file.source, " has no values at its points or cells",
         left_out.empty() ? "" : ", only the numbering or text ", listed(left_out));
  }
  Field field = field_of(file, components, true);
  if (!left_out.empty()) field.reading += "; left out " + listed(left_out);
  return field;
}

struct StepReader::Known {
  File geometry;
  std::vector<std::uint8_t> point_flags, cell_flags;
  Layout layout;
};

StepReader::StepReader(File step, Names channels) : channels_(std::move(channels)) {
  Names left_out;
  const std::vector<Component> components = choose_components(step, channels_, left_out);
  known_ = std::make_shared<Known>(Known{{step.source, step.points, step.cells, step.lattice},
                                         ghost_flags(step.point_data),
                                         ghost_flags(step.cell_data),
                                         {step, components, true}});
}

bool StepReader::read(File step, std::span<double> field) const {
  const auto& [geometry, point_flags, cell_flags, layout] = *known_;
  if (step.points != geometry.points || step.cells != geometry.cells ||
      step.lattice != geometry.lattice || ghost_flags(step.point_data) != point_flags ||
      ghost_flags(step.cell_data) != cell_flags)
    return false;
  std::vector<Component> components;
  try {
    Names left_out;
    components = choose_components(step, channels_, left_out);
  } catch (const Error& fault) {
    fail(fault.what(),
         ". Every step needs the same values: list those as \"channels\" in a manifest, or leave "
         "that step out");
  }
  if (!layout.averages &&
      !all_have(components, layout.at_cells ? &Component::at_cells : &Component::at_points)) {
    fail(step.source, " lacks values at its ", layout.at_cells ? "cells" : "points", " that ",
         geometry.source, " has: write every step alike");
  }
  const std::vector<double> values = mesh_values<double>(layout.mesh, components, layout.at_cells);
  if (values.size() != field.size()) return false;
  std::copy(values.begin(), values.end(), field.begin());
  return true;
}

Grid to_grid(File file) {
  if (file.lattice && file.points.empty() && file.point_data.empty() && file.cell_data.empty())
    fail(file.source, " has a grid without values");
  Names left_out;
  const std::vector<Component> components = choose_components(file, {}, left_out);
  return field_of(file, components, false).grid;
}

}  // namespace ifc::formats::vtk
