#include "formats/positions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/names.hpp"
#include "ifc/limits.hpp"
#include "support/message.hpp"

namespace ifc::formats {

Shape position_columns(const std::vector<std::string>& header) {
  Shape columns;
  for (const std::string axis : {"x", "y", "z"}) {
    const std::string paraview = message("points:", axis[0] - 'x');
    // Of "x, y, Y", the capital is a value, such as a mass fraction.
    auto column = std::find(header.begin(), header.end(), axis);
    if (column == header.end()) {
      column = std::find_if(header.begin(), header.end(), [&](const std::string& name) {
        return is_one_of(keyword(name), {axis, axis + "coordinate", paraview});
      });
    }
    if (column != header.end()) columns.push_back(column - header.begin());
  }
  // Beside one other position, r is the radius of an axisymmetric model.
  const std::size_t radius = find_name(header, "r");
  if (columns.size() == 1 && radius < header.size()) {
    columns.insert(radius < columns[0] ? columns.begin() : columns.end(), radius);
  }
  return columns;
}

Grid to_coords(Array array) {
  if (array.shape.size() < 2) array.shape = {element_count(array.shape), 1};
  if (const Shape positions = position_columns(array.columns); !positions.empty()) {
    select_columns(array, positions);
  } else if (array.shape.back() > limits::kAxes && array.shape[0] <= limits::kAxes) {
    move_axis(array, 0, array.shape.size() - 1);
  }
  const std::size_t dimensions = array.shape.back();
  if (dimensions > limits::kAxes) {
    fail(array.source, " has shape ", shape_text(array.shape),
         ", but node positions need one row for each node and one to three columns");
  }
  Grid grid{{element_count(array.shape) / dimensions}, to_doubles(std::move(array.values))};
  const auto bad = std::find_if(grid.coords.begin(), grid.coords.end(),
                                [](double value) { return !std::isfinite(value); });
  if (bad != grid.coords.end()) {
    fail(array.source, ": the position of node ", (bad - grid.coords.begin()) / dimensions + 1,
         " is NaN or Inf");
  }
  return grid;
}

Grid without_constant_axes(Grid grid) {
  const std::size_t dimensions = grid.dimensions();
  Shape varying;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    bool varies = false;
    for (std::size_t i = axis; i < grid.coords.size(); i += dimensions) {
      varies = varies || grid.coords[i] != grid.coords[axis];
    }
    if (varies) varying.push_back(axis);
  }
  if (varying.empty()) return {};
  Array table{{grid.nodes(), dimensions}, std::move(grid.coords)};
  select_columns(table, varying);
  grid.coords = to_doubles(std::move(table.values));
  return grid;
}

}  // namespace ifc::formats
