#include "space/fixed_axes.hpp"

#include <algorithm>
#include <utility>

#include "space/geometry.hpp"

namespace ifc {
namespace {

bool is_fixed_along(const Grid& grid, std::size_t spatial) {
  return !grid.fixed_coords.empty() && grid.fixed_coords[spatial].has_value();
}

void insert_axis(Grid& grid, std::size_t spatial) {
  const std::size_t dimensions = grid.dimensions();
  const double position = std::exchange(grid.fixed_coords[spatial], std::nullopt).value_or(0);
  std::size_t axis = 0;
  while (spatial_axis(grid, axis) != spatial) ++axis;
  for (std::vector<double>* positions : {&grid.coords, &grid.corners}) {
    std::vector<double> wider;
    for (std::size_t first = 0; first < positions->size(); first += dimensions) {
      const double* point = &(*positions)[first];
      wider.insert(wider.end(), point, point + axis);
      wider.push_back(position);
      wider.insert(wider.end(), point + axis, point + dimensions);
    }
    *positions = std::move(wider);
  }
  const auto at = static_cast<std::ptrdiff_t>(axis);
  if (!grid.axis_names.empty())
    grid.axis_names.emplace(grid.axis_names.begin() + at, 1, "xyz"[spatial]);
  if (!grid.axis_units.empty()) grid.axis_units.emplace(grid.axis_units.begin() + at);
}

/// Of rows that hold `width` items for each of `axes` axes.
template <class Item>
void erase_axis(std::vector<Item>& rows, std::size_t axis, std::size_t axes, std::size_t width) {
  std::vector<Item> kept;
  kept.reserve(rows.size() / axes * (axes - 1));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i / width % axes != axis) kept.push_back(std::move(rows[i]));
  }
  rows = std::move(kept);
}

}  // namespace

std::size_t spatial_axis(const Grid& grid, std::size_t axis) {
  for (std::size_t spatial = 0; spatial <= axis && spatial < 3; ++spatial) {
    if (is_fixed_along(grid, spatial)) ++axis;
  }
  return axis;
}

Grid without_axis(Grid grid, std::size_t axis, double position) {
  const std::size_t axes = grid.dimensions();
  if (axes == 3) grid.fixed_coords.resize(3);
  if (!grid.fixed_coords.empty()) grid.fixed_coords[spatial_axis(grid, axis)] = position;
  if (!grid.unstructured()) erase_axis(grid.shape, axis, axes, 1);
  erase_axis(grid.coords, axis, axes, 1);
  erase_axis(grid.corners, axis, axes, 1);
  erase_axis(grid.extent, axis, axes, 2);
  erase_axis(grid.axis_names, axis, axes, 1);
  erase_axis(grid.axis_units, axis, axes, 1);
  return grid;
}

Grid with_axes_restored(Grid grid, const Grid& wider, Centering centering) {
  const std::size_t dimensions = grid.dimensions();
  if (dimensions == 0 || dimensions >= wider.dimensions() || grid.fixed_coords.empty()) return grid;
  if (!grid.unstructured()) {
    std::vector<double> coords;
    for (std::size_t node = 0; node < grid.nodes(); ++node) {
      const Position position = node_position(grid, node, centering);
      coords.insert(coords.end(), position.data(), position.data() + dimensions);
    }
    grid.shape = {grid.nodes()};
    grid.coords = std::move(coords);
    grid.extent.clear();
  }
  for (std::size_t spatial = 0; spatial < 3; ++spatial) {
    if (is_fixed_along(grid, spatial) && !is_fixed_along(wider, spatial))
      insert_axis(grid, spatial);
  }
  if (grid.dimensions() == 3) grid.fixed_coords.clear();
  return grid;
}

}  // namespace ifc
