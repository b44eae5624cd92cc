#include "space/geometry.hpp"

#include "base/message.hpp"

namespace ifc {

bool BoundingBox::nearly_contains(const BoundingBox& other, double margin) const {
  for (std::size_t k = 0; k < 3; ++k) {
    const double room = margin * extent(is_flat(k) ? longest_axis() : k);
    if (other.low[k] < low[k] - room || other.high[k] > high[k] + room) return false;
  }
  return true;
}

Position node_position(const Grid& grid, std::size_t node, Centering centering) {
  const std::size_t dimensions = grid.dimensions();
  if (grid.unstructured()) return position_in(grid.coords, dimensions, node);
  Position position{};
  const BoundingBox box = bounding_box(grid);
  for (std::size_t k = dimensions; k-- > 0; node /= grid.shape[k]) {
    position[k] =
        box.low[k] + box.extent(k) * axis_position(node % grid.shape[k], grid.shape[k], centering);
  }
  return position;
}

BoundingBox bounding_box(const Grid& grid) {
  if (grid.unstructured()) {
    const std::size_t dimensions = grid.dimensions();
    const std::span<const double> points = grid.points();
    // Unlike the result itself, this can stay in registers.
    BoundingBox box;
    for (std::size_t point = 0, count = grid.point_count(); point < count; ++point)
      box.include(position_in(points, dimensions, point));
    return {box.low, box.high};
  }
  BoundingBox box = box_of_extent(grid.extent);
  if (grid.extent.empty()) std::fill_n(box.high.begin(), grid.shape.size(), 1);
  return box;
}

BoundingBox box_of_extent(std::span<const double> extent) {
  BoundingBox box{{}, {}};
  for (std::size_t k = 0; k < extent.size() / 2; ++k) {
    box.low[k] = extent[2 * k];
    box.high[k] = extent[2 * k + 1];
  }
  return box;
}

void centre_nodes(Grid& grid) {
  if (!grid.cell_centred()) return;
  const std::size_t dimensions = grid.dimensions();
  for (std::size_t cell = 0; cell < grid.cells.size(); ++cell) {
    auto corners = grid.cells.nodes_of(cell);
    if (grid.cells.types[cell] == CellType::polyhedron) corners = corners.last(1);
    for (std::size_t k = 0; k < dimensions; ++k) {
      double sum = 0;
      for (const std::size_t corner : corners) sum += grid.corners[corner * dimensions + k];
      grid.coords[cell * dimensions + k] = sum / static_cast<double>(corners.size());
    }
  }
}

double axis_position(std::size_t index, std::size_t length, Centering centering) {
  const auto i = static_cast<double>(index);
  const auto n = static_cast<double>(length);
  return centering == Centering::cell || length == 1 ? (i + 0.5) / n : i / (n - 1);
}

std::string describe(const BoundingBox& box, std::size_t dimensions) {
  std::string text;
  for (std::size_t k = 0; k < dimensions; ++k) {
    text += message(k == 0 ? "[" : " x [", box.low[k], ", ", box.high[k], "]");
  }
  return text;
}

std::string axis_name(const Grid& grid, std::size_t axis) {
  const bool named = !grid.axis_names.empty() && !grid.axis_names[axis].empty();
  return named ? grid.axis_names[axis] : std::string(1, "xyz"[axis]);
}

std::string axis_title(const Grid& grid, std::size_t axis) {
  std::string name = axis_name(grid, axis);
  if (grid.axis_units.empty() || grid.axis_units[axis].empty()) return name;
  return message(name, " [", grid.axis_units[axis], "]");
}

std::vector<std::size_t> spanned_axes(const BoundingBox& box, std::size_t dimensions,
                                      const Grid& output) {
  std::vector<std::size_t> axes;
  const bool skip_flat = !output.unstructured() && output.dimensions() < dimensions;
  for (std::size_t k = 0; k < dimensions; ++k) {
    if (!skip_flat || !box.is_flat(k)) axes.push_back(k);
  }
  return axes;
}

Grid with_axes_of(const Grid& source, const BoundingBox& box, Grid output) {
  const std::vector<std::size_t> axes = spanned_axes(box, source.dimensions(), output);
  if (axes.size() != output.dimensions()) return output;
  if (output.fixed_coords.empty() && axes.size() == source.dimensions())
    output.fixed_coords = source.fixed_coords;
  const bool physical = !source.extent.empty() || source.unstructured();
  const bool wide =
      std::all_of(axes.begin(), axes.end(), [&](auto k) { return box.extent(k) > 0; });
  for (const std::size_t k : axes) {
    if (!source.axis_names.empty()) output.axis_names.push_back(source.axis_names[k]);
    if (!source.axis_units.empty()) output.axis_units.push_back(source.axis_units[k]);
    if (physical && wide && !output.unstructured()) {
      output.extent.insert(output.extent.end(), {box.low[k], box.high[k]});
    }
  }
  return output;
}

}  // namespace ifc
