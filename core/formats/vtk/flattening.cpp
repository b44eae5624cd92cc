#include "formats/vtk/flattening.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "data/channel_groups.hpp"
#include "data/series.hpp"
#include "formats/arrays.hpp"
#include "formats/names.hpp"
#include "space/boundary.hpp"
#include "space/cell_shape.hpp"
#include "space/fixed_axes.hpp"
#include "space/geometry.hpp"
#include "space/regions.hpp"
#include "space/submesh.hpp"

namespace ifc::formats::vtk {
namespace {

/// For each point, whether it lies at the low end of the axis. None unless all lie at an end,
/// but for the apexes of polyhedra.
std::vector<bool> low_points(const Grid& grid, std::size_t axis) {
  const BoundingBox box = bounding_box(grid);
  const std::size_t dimensions = grid.dimensions();
  std::vector<bool> is_low(grid.point_count());
  std::vector<bool> is_apex(is_low.size());
  for (std::size_t cell = 0; cell < grid.cells.size(); ++cell) {
    if (grid.cells.types[cell] == CellType::polyhedron)
      is_apex[grid.cells.nodes_of(cell).back()] = true;
  }
  for (std::size_t point = 0; point < is_low.size(); ++point) {
    if (is_apex[point]) continue;
    const double height = box.fraction(axis, grid.points()[dimensions * point + axis]);
    if (!(std::abs(height - 0.5) > 0.499)) return {};
    is_low[point] = height < 0.5;
  }
  return is_low;
}

/// The outline of a polyhedron's sides on the lower face. None unless that is one loop, with as
/// many points above it.
std::vector<std::uint32_t> lower_outline(const Cells& cells, std::size_t cell,
                                         const std::vector<bool>& is_low) {
  const auto own = cells.nodes_of(cell);
  const auto lies_low = [&](std::size_t place) { return is_low[own[place]]; };
  std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const std::vector<std::size_t>& side : sides_of(cells, cell)) {
    if (!std::all_of(side.begin(), side.end(), lies_low)) continue;
    for (std::size_t i = 0; i < side.size(); ++i) {
      const std::uint32_t from = own[side[i]];
      const std::uint32_t to = own[side[(i + 1) % side.size()]];
      // Backwards, so that it faces up.
      if (edges.erase({from, to}) == 0) edges.emplace(to, from);
    }
  }
  std::vector<std::uint32_t> outline;
  for (auto edge = edges.begin(); edge != edges.end();) {
    const auto [from, to] = *edge;
    outline.push_back(from);
    edges.erase(edge);
    edge = edges.lower_bound({to, 0});
    if (edge != edges.end() && edge->first != to) return {};
  }
  const bool is_prism = std::set(own.begin(), own.end()).size() == 2 * outline.size() + 1;
  return edges.empty() && is_prism ? outline : std::vector<std::uint32_t>();
}

/// Each cell's side on the lower face, or none unless every cell spans the axis.
Cells lower_sides(const Grid& grid, const std::vector<bool>& is_low) {
  Cells sides;
  std::vector<std::uint32_t> nodes;
  for (std::size_t cell = 0; cell < grid.cells.size(); ++cell) {
    if (grid.cells.types[cell] == CellType::polyhedron) {
      nodes = lower_outline(grid.cells, cell, is_low);
      if (nodes.size() < 3) return {};
      sides.add(CellType::polygon, nodes);
      continue;
    }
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

/// For each node of the lower face, the one above it; for the others, themselves.
std::vector<std::uint32_t> nodes_above(const Grid& grid, const std::vector<bool>& is_low) {
  std::vector<std::uint32_t> above(grid.nodes());
  for (std::size_t cell = 0; cell < grid.cells.size(); ++cell) {
    const auto nodes = grid.cells.nodes_of(cell);
    const bool has_apex = grid.cells.types[cell] == CellType::polyhedron;
    for (const std::uint32_t own : nodes) {
      const auto gap_to = [&](std::size_t node) {
        return is_low[node] || (has_apex && node == nodes.back())
                   ? BoundingBox::kFar
                   : squared_distance(node_position(grid, node), node_position(grid, own));
      };
      const auto is_nearer = [&](auto a, auto b) { return gap_to(a) < gap_to(b); };
      above[own] = is_low[own] ? *std::min_element(nodes.begin(), nodes.end(), is_nearer) : own;
    }
  }
  return above;
}

/// To single precision. A component is measured against its whole vector or tensor.
bool faces_agree(std::span<const double> field, std::span<const ChannelGroup> groups,
                 const std::vector<std::uint32_t>& above) {
  const std::size_t nodes = above.size();
  std::vector<double> sizes(field.size() / nodes);
  for (std::size_t i = 0; i < field.size(); ++i)
    sizes[i / nodes] = std::max(sizes[i / nodes], std::abs(field[i]));
  for (const ChannelGroup& group : groups) {
    double largest = 0;
    for (const std::size_t channel : group.components) largest = std::max(largest, sizes[channel]);
    for (const std::size_t channel : group.components) sizes[channel] = largest;
  }
  for (std::size_t i = 0; i < field.size(); ++i) {
    const double other = field[i - i % nodes + above[i % nodes]];
    if (std::abs(field[i] - other) > 1e-6 * sizes[i / nodes]) return false;
  }
  return true;
}

/// In every run.
bool faces_agree(const Level& level, const Names& channels, const std::vector<bool>& is_low) {
  const std::vector<std::uint32_t> above = nodes_above(level.grid, is_low);
  const std::vector<ChannelGroup> groups = find_channel_groups(channels);
  std::vector<double> field(std::max<std::size_t>(channels.size(), 1) * above.size());
  for (std::size_t run = 0; run < level.runs; ++run) {
    level.read_field(run, field);
    if (!faces_agree(field, groups, above)) return false;
  }
  return true;
}

/// Lets a level's series give only some nodes of the lower face, as long as the upper one agrees.
void keep_face_of_series(Level& level, std::size_t axis, const Names& channels,
                         std::vector<std::uint32_t> kept) {
  struct Face {
    std::vector<std::uint32_t> kept, above;
    std::vector<ChannelGroup> groups;
  };
  const auto face = std::make_shared<const Face>(
      Face{std::move(kept), nodes_above(level.grid, low_points(level.grid, axis)),
           find_channel_groups(channels)});
  for (std::shared_ptr<const Series>& series : level.series) {
    const auto open = [face, whole = series]() -> Series::Reader {
      return [face, whole, read = whole->open()](std::size_t step, std::span<double> field) {
        const std::size_t count = face->kept.size(), nodes = face->above.size();
        std::vector<double> all(field.size() / count * nodes);
        read(step, all);
        if (!faces_agree(all, face->groups, face->above)) {
          fail(step_name(*whole, step), " differs between the faces of its one layer of cells; ",
               R"(give "axes": ["x", "y", "z"] in a manifest)");
        }
        for (std::size_t j = 0; j < field.size(); ++j)
          field[j] = all[j / count * nodes + face->kept[j % count]];
      };
    };
    series = std::make_shared<Series>(Series{series->times, open, series->source});
  }
}

/// If the level is one cell thick along the axis, the cells of its lower face. A regular grid has
/// none.
std::optional<Cells> thin_face(const Level& level, std::size_t axis, const Names& channels) {
  const Grid& grid = level.grid;
  if (!grid.unstructured()) return grid.shape[axis] == 1 ? std::optional(Cells()) : std::nullopt;
  // Cells that have collapsed into fewer dimensions are refused later.
  if (grid.cells.empty() || cell_dimensions(grid.cells) > grid.dimensions()) return std::nullopt;
  const bool has_point_values = !grid.cell_centred() && level.runs > 0;
  // A strip of shells with values at its points is a surface in its own right.
  if (has_point_values && cell_dimensions(grid.cells) < 3) return std::nullopt;
  const std::vector<bool> is_low = low_points(grid, axis);
  if (is_low.empty()) return std::nullopt;
  Cells sides = lower_sides(grid, is_low);
  if (sides.empty() || (has_point_values && !faces_agree(level, channels, is_low)))
    return std::nullopt;
  return sides;
}

void keep_face(Level& level, std::size_t axis, const Names& channels, Cells sides) {
  Grid& grid = level.grid;
  const BoundingBox box = bounding_box(grid);
  if (grid.unstructured()) {
    const bool at_cells = grid.cell_centred();
    const std::size_t nodes = grid.nodes();
    Submesh face = extract_cells(grid.points(), grid.dimensions(), std::move(sides));
    const auto keep_values = [&]<class Values>(Values& values) {
      Values kept;
      for (std::size_t first = 0; first < values.size(); first += nodes) {
        for (const std::size_t origin : face.origins) kept.push_back(values[first + origin]);
      }
      values = std::move(kept);
    };
    at_cells ? put_values_at_cells(face.grid) : std::visit(keep_values, level.y);
    if (!at_cells && !level.series.empty())
      keep_face_of_series(level, axis, channels, face.origins);
    keep_crossing_sides(face.grid.regions = std::move(grid.regions), face.origins);
    face.grid.axis_names = std::move(grid.axis_names);
    face.grid.axis_units = std::move(grid.axis_units);
    face.grid.fixed_coords = std::move(grid.fixed_coords);
    grid = std::move(face.grid);
  }
  grid = without_axis(std::move(grid), axis, box.low[axis] + box.extent(axis) / 2);
}

/// Takes the axis out of all the levels that have it, or of none. Returns whether it did.
bool flatten_along(const std::string& name, Dataset& dataset) {
  struct Cut {
    Level* level;
    std::size_t axis;
    Cells face;
  };
  std::vector<Cut> cuts;
  for (Level& level : dataset.levels) {
    const Names& own = level.grid.axis_names;
    const std::size_t axis = own.empty() ? name[0] - 'x' : find_name(own, name);
    if (axis >= level.grid.dimensions()) continue;
    std::optional<Cells> face = thin_face(level, axis, dataset.channels);
    if (!face) return false;
    cuts.push_back({&level, axis, *std::move(face)});
  }
  for (Cut& cut : cuts) keep_face(*cut.level, cut.axis, dataset.channels, std::move(cut.face));
  return !cuts.empty();
}

}  // namespace

void agree_on_axes(Dataset& dataset) {
  std::string thin;
  for (const char* name : {"z", "y", "x"}) {
    if (flatten_along(name, dataset)) thin = message(name, thin.empty() ? "" : " and ", thin);
  }
  const auto has_fewer_axes = [](const Level& a, const Level& b) {
    return a.grid.dimensions() < b.grid.dimensions();
  };
  const Grid& widest =
      std::max_element(dataset.levels.begin(), dataset.levels.end(), has_fewer_axes)->grid;
  for (Level& level : dataset.levels) {
    // Such as the one flat run of a shell whose camber is an input.
    if (level.grid.dimensions() < widest.dimensions() && !level.grid.cells.empty())
      level.grid = with_axes_restored(std::move(level.grid), widest);
  }
  if (thin.empty()) return;
  dataset.notes.push_back(message("the meshes are one cell thick along ", thin,
                                  ", so they are read in ", widest.dimensions(),
                                  "D, and an integral is per unit of thickness; to keep ",
                                  R"(the thickness, give "axes": ["x", "y", "z"] in a manifest)"));
}

void take_axes_of(const Grid& like, Level& level, const Names& channels) {
  if (level.grid.unstructured()) level.grid = with_axes_restored(std::move(level.grid), like);
  for (std::size_t axis = level.grid.dimensions();
       axis-- > 0 && level.grid.dimensions() > like.dimensions();) {
    if (!like.fixed_coords.empty() && !like.fixed_coords[spatial_axis(level.grid, axis)]) continue;
    if (auto face = thin_face(level, axis, channels))
      keep_face(level, axis, channels, *std::move(face));
  }
}

Grid with_axes_like(const Grid& like, Grid mesh) {
  Level level{.grid = std::move(mesh)};
  take_axes_of(like, level, {});
  return std::move(level.grid);
}

}  // namespace ifc::formats::vtk
