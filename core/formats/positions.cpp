#include "formats/positions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "ifc/limits.hpp"
#include "space/geometry.hpp"

namespace ifc::formats {

std::string axis_named(std::string_view heading) {
  const std::string word = keyword(heading);
  const std::string lower = lowercase(heading);
  for (std::size_t k = 0; k < limits::kAxes; ++k) {
    std::string axis(1, "xyz"[k]);
    if (is_one_of(word, {axis, message("points:", k), message("points", k), message("coor", k + 1),
                         message("coordcoor", k + 1)})) {
      return axis;
    }
    for (const std::string kind :
         {"coordinate", "coordinates", "coord", "location", "loc", "position", "pos", "centroid"}) {
      if (word == axis + kind || word == kind + axis ||
          (word == kind && lower.find("[" + axis + "]") != lower.npos)) {
        return axis;
      }
    }
  }
  if (is_one_of(word, {"r", "radius", "radialcoordinate"})) return "r";
  // A capital T is a temperature, unless it is in seconds.
  const bool is_time =
      word == "t" ? heading.starts_with('t') || is_one_of(unit_in(heading), {"s", "ms"})
                  : is_one_of(word, {"time", "flowtime", "physicaltime", "steptime", "totaltime"});
  if (is_time) return "t";
  const bool is_other =
      is_one_of(word, {"distance", "position", "arclength", "frequency", "freq", "wavelength"});
  return is_other ? word : "";
}

Shape position_columns(const std::vector<std::string>& header) {
  std::vector<std::string> axes(header.size());
  std::transform(header.begin(), header.end(), axes.begin(), axis_named);
  Shape columns;
  for (const std::string axis : {"x", "y", "z"}) {
    // Of "x, y, Y", the capital is a value, such as a mass fraction.
    std::size_t column = std::find(header.begin(), header.end(), axis) - header.begin();
    if (column == header.size()) column = find_name(axes, axis);
    if (column < header.size()) columns.push_back(column);
  }
  // Beside one other position, r is the radius of an axisymmetric model.
  const std::size_t radius = find_name(axes, "r");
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
  // What turning a plane in single precision leaves.
  constexpr double kRounding = 2e-7;
  const std::size_t dimensions = grid.dimensions();
  for (std::size_t k = grid.axis_names.size(); k < dimensions; ++k)
    grid.axis_names.emplace_back(1, "xyz"[k]);
  const BoundingBox box = bounding_box(grid);
  double widest = 0;
  for (std::size_t k = 0; k < dimensions; ++k) {
    if (grid.axis_names[k] != "t") widest = std::max(widest, box.extent(k));
  }
  Grid flat{grid.shape};
  Shape varying;
  for (std::size_t k = 0; k < dimensions; ++k) {
    if (box.extent(k) <= (grid.axis_names[k] == "t" ? 0 : kRounding * widest)) continue;
    varying.push_back(k);
    flat.axis_names.push_back(grid.axis_names[k]);
    if (!grid.axis_units.empty()) flat.axis_units.push_back(grid.axis_units[k]);
  }
  if (varying.size() == dimensions) return grid;
  if (varying.empty()) return {};
  for (const auto positions : {&Grid::coords, &Grid::corners}) {
    Array table{{(grid.*positions).size() / dimensions, dimensions}, std::move(grid.*positions)};
    select_columns(table, varying);
    flat.*positions = to_doubles(std::move(table.values));
  }
  flat.cells = std::move(grid.cells);
  return flat;
}

void set_axis_titles(Grid& grid, const std::vector<std::string>& titles) {
  grid.axis_names.clear();
  grid.axis_units.clear();
  for (const std::string& title : titles) {
    grid.axis_units.push_back(unit_in(title));
    const std::size_t end =
        grid.axis_units.back().empty() ? title.size() : title.find_last_of("[(");
    grid.axis_names.emplace_back(trimmed(std::string_view(title).substr(0, end)));
  }
  if (std::count(grid.axis_units.begin(), grid.axis_units.end(), "") == std::ssize(titles))
    grid.axis_units.clear();
}

}  // namespace ifc::formats
