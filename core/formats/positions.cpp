#include "formats/positions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "formats/complex_values.hpp"
#include "formats/names.hpp"
#include "ifc/limits.hpp"
#include "space/cell_shape.hpp"
#include "space/geometry.hpp"

namespace ifc::formats {
namespace {

/// Whether the nodes lie as those of a quad, or of a quadratic cell of a lower dimension, do.
bool looks_flat(const Grid& grid, std::span<const std::uint32_t> nodes) {
  const auto at = [&](std::size_t i) { return node_position(grid, nodes[i]); };
  const bool is_quad = nodes.size() == 4;
  // A quad's diagonals cross, and a quadratic cell's first extra node halves its first edge.
  const std::size_t middle = nodes.size() == 3 ? 2 : nodes.size() / 2;
  const Position side = difference(at(is_quad ? 2 : 1), at(0));
  Position miss = difference(at(is_quad ? 1 : middle), at(0));
  add_scaled(miss, 1, difference(at(is_quad ? 3 : middle), at(is_quad ? 2 : 1)));
  return inner_product(miss, miss) < 0.1 * inner_product(side, side);
}

/// Whether a quad's or a triangle's nodes lie about where the shape has them, unlike a polygon's.
bool lies_as(const CellShape& shape, const Grid& grid, std::span<const std::uint32_t> nodes) {
  const auto at = [&](std::size_t i) { return node_position(grid, nodes[i]); };
  for (std::size_t i = shape.corners; i < shape.first_centre(); ++i) {
    const Position first = at(shape.edge_end(i, 0));
    const Position last = at(shape.edge_end(i, 1));
    const double square = squared_distance(first, last);
    if (squared_distance(at(i), first) > square || squared_distance(at(i), last) > square)
      return false;
  }
  return true;
}

std::size_t dimensions_for(const Cells& cells, const Grid& grid) {
  constexpr std::size_t kMaxJudged = 1000;
  std::size_t doubtful = 0;
  std::size_t flat = 0;
  std::size_t triples = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto nodes = cells.nodes_of(cell);
    if (nodes.size() == 2) return 1;
    if (nodes.size() == 7 || nodes.size() == 9) return std::min<std::size_t>(grid.dimensions(), 2);
    if (nodes.size() > 9) return std::min<std::size_t>(grid.dimensions(), 3);
    if (nodes.size() != 3 && nodes.size() != 4 && nodes.size() != 6 && nodes.size() != 8) continue;
    triples += nodes.size() == 3 ? 1 : 0;
    if (doubtful == kMaxJudged) continue;
    ++doubtful;
    flat += looks_flat(grid, nodes) ? 1 : 0;
  }
  if (triples > 0)
    return std::min<std::size_t>(triples == cells.size() && flat == doubtful ? 1 : 2,
                                 grid.dimensions());
  return std::min<std::size_t>(2 * flat > doubtful ? 2 : 3, grid.dimensions());
}

}  // namespace

std::string axis_named(std::string_view heading) {
  const std::string word = keyword(heading);
  const auto is_kind = [](std::string_view part) {
    return is_one_of(part, {"coordinate", "coordinates", "coord", "location", "loc", "position",
                            "pos", "centroid"});
  };
  const std::string_view whole = word;
  for (std::size_t k = 0; k < limits::kAxes && !whole.empty(); ++k) {
    std::string axis(1, "xyz"[k]);
    const std::string_view stem = whole.substr(0, whole.size() - 1);
    const bool is_counted = (whole.back() == "012"[k] && is_one_of(stem, {"points:", "points"})) ||
                            (whole.back() == "123"[k] && is_one_of(stem, {"coor", "coordcoor"}));
    if (whole == axis || is_counted || (whole.starts_with(axis) && is_kind(whole.substr(1))) ||
        (whole.ends_with(axis) && is_kind(stem)) ||
        (is_kind(whole) && lowercase(heading).find("[" + axis + "]") != std::string::npos)) {
      return axis;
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
  require_real(array, "positions");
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
  if (grid.axis_names == Names{"x", "y", "z"}) {
    flat.fixed_coords.assign(box.low.begin(), box.low.end());
    for (const std::size_t k : varying) flat.fixed_coords[k].reset();
  }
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

Cells to_cells(const Array& table, const Grid& nodes) {
  require_real(table, "node numbers");
  if (table.shape.size() != 2) {
    fail(table.source, " has shape ", shape_text(table.shape),
         ", but cells need a row of node numbers each");
  }
  const std::size_t width = table.shape[1];
  const auto node_count = static_cast<double>(nodes.nodes());
  Cells cells;
  const auto add_rows = [&](const auto& values) {
    cells.nodes = with_room_for<std::vector<std::uint32_t>>(values.size());
    for (std::size_t i = 0, row_end = width; i < values.size(); ++i) {
      const double value = values[i];
      if (value >= 0 && value < node_count && value == static_cast<std::uint32_t>(value)) {
        cells.nodes.push_back(static_cast<std::uint32_t>(value));
      } else if (value != -1) {
        fail(table.source, ", row ", i / width + 1, ": there is no node ", value,
             ". Number the nodes from 0 to ", nodes.nodes() - 1);
      }
      if (i + 1 < row_end) continue;
      cells.ends.push_back(static_cast<std::uint32_t>(cells.nodes.size()));
      row_end += width;
    }
  };
  std::visit(add_rows, table.values);
  cells.types.resize(cells.ends.size());
  const std::size_t dimensions = dimensions_for(cells, nodes);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t count = cells.nodes_of(cell).size();
    const CellShape* shape = find_shape(dimensions, count);
    if (shape == nullptr && (dimensions != 2 || count < 3)) {
      fail(table.source, ", row ", cell + 1, ": no ", dimensions, "-dimensional cell has ", count,
           " nodes");
    }
    if (shape != nullptr && dimensions == 2 && !shape->centres.empty() &&
        !lies_as(*shape, nodes, cells.nodes_of(cell))) {
      shape = nullptr;
    }
    cells.types[cell] = shape == nullptr ? CellType::polygon : shape->type;
  }
  return cells;
}

}  // namespace ifc::formats
