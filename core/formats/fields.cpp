#include "formats/fields.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/names.hpp"
#include "formats/positions.hpp"
#include "ifc/limits.hpp"
#include "support/message.hpp"

namespace ifc::formats {
namespace {

/// Takes any position columns out of a table.
Grid split_off_positions(Array& table) {
  Shape positions = position_columns(table.columns);
  // In "x, y" or "x, y, z" alone, the last is the value.
  if (positions.size() == table.columns.size()) positions.pop_back();
  if (positions.empty()) return {};
  Shape others;
  for (std::size_t column = 0; column < table.shape[1]; ++column) {
    if (std::count(positions.begin(), positions.end(), column) == 0) others.push_back(column);
  }
  Array coords = table;
  select_columns(coords, positions);
  select_columns(table, others);
  return without_constant_axes(to_coords(std::move(coords)));
}

/// Gives flat fields, (runs, values), the shape (runs, [channels,] grid...).
void unflatten(Array& array, const FieldLayout& layout, Shape field) {
  if (array.shape.size() != 2 || array.shape[1] != element_count(field)) {
    fail(array.source, " has fields of shape ", shape_text(std::span(array.shape).subspan(1)),
         ", which do not fit the shape ", shape_text(field), " that the manifest gives them");
  }
  if (array.format == ArrayFormat::matlab && !layout.column_major && field.size() > 1) {
    fail(array.source, " holds flattened fields: add \"order\": \"F\" to the manifest if MATLAB ",
         "flattened them, as in u(:), or \"order\": \"C\" if the last axis varies fastest");
  }
  const bool reversed = layout.column_major.value_or(false);
  if (reversed) std::reverse(field.begin(), field.end());
  field.insert(field.begin(), array.shape[0]);
  array.shape = field;
  if (!reversed) return;
  Shape order(field.size(), 0);
  std::iota(order.rbegin(), order.rend() - 1, 1);
  permute_axes(array, order);
}

}  // namespace

FieldReader::FieldReader(std::vector<std::string> channels)
    : names_(std::move(channels)), declared_(!names_.empty()) {}

void FieldReader::select_channels(Array& table) {
  if (table.columns.size() > limits::kChannels && !declared_) {
    fail(table.source, " names ", table.columns.size(), " columns, past the limit of ",
         limits::kChannels, " channels. Remove its header if they are the nodes of a grid");
  }
  if (names_.empty()) names_ = table.columns;
  const std::vector<std::string> header = table.columns;
  const bool by_name = select_named_columns(table, names_);
  if (!declared_ && (!by_name || header.size() != names_.size())) {
    fail(table.source, " has the values ", listed(header), ", but earlier files have ",
         listed(names_), ". Use the same header, or choose with \"channels\" in a manifest");
  }
  table.columns.clear();
}

void FieldReader::put_channels_first(Array& array) const {
  const std::size_t count = names_.size();
  if (array.shape.size() > 1 && array.shape[1] == count) return;
  if (array.shape.size() > 2 && array.shape.back() == count) {
    move_axis(array, array.shape.size() - 1, 1);
  } else if (count == 1) {
    array.shape.insert(array.shape.begin() + 1, 1);
  } else {
    fail(array.source, " has fields of shape ", shape_text(std::span(array.shape).subspan(1)),
         ", but their first or last axis must hold the ", count, " channels ", listed(names_));
  }
}

Fields FieldReader::read_runs(Array array, const FieldLayout& layout, const Grid& coords) {
  const bool gridded = layout.shape || coords.unstructured();
  if (array.columns.size() > 1 && !gridded && !are_numbered(array.columns)) select_channels(array);
  const std::size_t channels = names_.size();

  if (layout.shape && array.shape.size() <= 2) {
    Shape field = *layout.shape;
    if (channels > 0) field.insert(field.begin(), channels);
    array.shape.resize(2, 1);
    unflatten(array, layout, field);
  }
  if (channels > 0) put_channels_first(array);

  Grid grid{{array.shape.begin() + (channels > 0 ? 2 : 1), array.shape.end()}};
  if (layout.shape && grid.shape != *layout.shape) {
    fail(array.source, " has fields of shape ", shape_text(grid.shape), ", but the manifest says ",
         shape_text(*layout.shape));
  }
  if (coords.unstructured()) {
    if (grid.nodes() != coords.nodes()) {
      fail(array.source, " has fields of shape ", shape_text(grid.shape), ", but its coords have ",
           coords.nodes(), " nodes",
           grid.nodes() % coords.nodes() == 0 ? ". Name any \"channels\" in a manifest" : "");
    }
    grid = coords;
  } else if (grid.nodes() == 1) {
    grid.shape.clear();
  } else if (grid.shape.size() > limits::kAxes) {
    fail(array.source, " has fields of shape ", shape_text(grid.shape), ", past the limit of ",
         limits::kAxes, " axes. If one axis holds quantities, name them as \"channels\"");
  }
  return {array.shape[0], std::move(array.values), std::move(grid), array.source};
}

Fields FieldReader::read_run(Array array, const FieldLayout& layout, Grid coords) {
  if (!layout.columns.empty()) {
    if (array.shape.size() != 2 || array.shape[1] != layout.columns.size()) {
      fail(array.source, " has shape ", shape_text(array.shape), ", but \"columns\" names ",
           layout.columns.size());
    }
    array.columns = layout.columns;
    array.values = to_doubles(std::move(array.values));
  }
  if (!array.columns.empty() && !are_numbered(array.columns)) {
    Grid own = split_off_positions(array);
    if (!coords.unstructured() && !layout.shape) coords = std::move(own);
    select_channels(array);
    move_axis(array, 1, 0);
    if (layout.shape && array.shape[0] > 1) {
      // Each channel was flattened on its own.
      unflatten(array, layout, *layout.shape);
    }
  } else if (array.format == ArrayFormat::text && array.shape[1] > 1 && array.shape[1] <= 6 &&
             array.shape[0] >= 8 * array.shape[1] && !layout.shape &&
             array.shape[1] != names_.size()) {
    fail(array.source, " has ", array.shape[0], " rows of ", array.shape[1], " unnamed columns, ",
         "which could be a grid or a list of nodes. For nodes, name the columns (such as x y u) ",
         "in a header or as \"columns\" in a manifest; for a grid, give its \"shape\" there");
  }
  // Text and MATLAB have no arrays of one axis.
  if (array.shape.size() == 2 && (array.shape[0] == 1 || array.shape[1] == 1)) {
    array.shape = {element_count(array.shape)};
  }
  array.shape.insert(array.shape.begin(), 1);
  array.columns.clear();
  return read_runs(std::move(array), layout, coords);
}

}  // namespace ifc::formats
