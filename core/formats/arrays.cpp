#include "formats/arrays.hpp"

#if __has_include(<xtensor/containers/xadapt.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xmanipulation.hpp>
#endif

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "base/message.hpp"

namespace ifc::formats {
namespace {

/// Axis i of the result is axis order[i] of the array.
void permute_axes(Array& array, const Shape& order) {
  Shape shape;
  Shape long_axes;
  for (const std::size_t axis : order) {
    shape.push_back(array.shape[axis]);
    if (array.shape[axis] > 1) long_axes.push_back(axis);
  }
  // Moving an axis of length 1 moves no value.
  if (!std::is_sorted(long_axes.begin(), long_axes.end())) {
    const auto permute = [&](auto& values) {
      std::decay_t<decltype(values)> permuted(values.size());
      const auto view = xt::transpose(xt::adapt(std::as_const(values), array.shape), order);
      std::copy(view.cbegin(), view.cend(), permuted.begin());
      values = std::move(permuted);
    };
    std::visit(permute, array.values);
    if (array.imaginary) std::visit(permute, *array.imaginary);
  }
  array.shape = std::move(shape);
  array.columns.clear();
}

}  // namespace

std::size_t element_count(std::span<const std::size_t> shape) {
  std::size_t count = 1;
  for (const std::size_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count)) return SIZE_MAX;
  }
  return count;
}

std::string shape_text(std::span<const std::size_t> shape) {
  std::string text;
  for (const std::size_t length : shape) text += message(text.empty() ? "" : ", ", length);
  return message("(", text, shape.size() == 1 ? ",)" : ")");
}

void move_axis(Array& array, std::size_t from, std::size_t to) {
  Shape order;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    if (axis != from) order.push_back(axis);
  }
  order.insert(order.begin() + static_cast<std::ptrdiff_t>(to), from);
  permute_axes(array, order);
}

void reverse_axes(Array& array, std::size_t first) {
  Shape order(array.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::reverse(order.begin() + static_cast<std::ptrdiff_t>(first), order.end());
  permute_axes(array, order);
}

void from_column_major(Array& array) {
  std::reverse(array.shape.begin(), array.shape.end());
  reverse_axes(array);
}

std::vector<double> to_doubles(FieldValues values) {
  if (auto* doubles = std::get_if<std::vector<double>>(&values)) return std::move(*doubles);
  const auto& floats = std::get<std::vector<float>>(values);
  return {floats.begin(), floats.end()};
}

Names names_at(const Names& header, const Shape& columns) {
  Names names;
  for (const std::size_t column : columns) names.push_back(header[column]);
  return names;
}

Shape named_columns(const Names& wanted, const Names& header, std::string_view source) {
  Shape columns;
  for (const auto place : find_names(wanted, header, source)) {
    if (place) columns.push_back(*place);
  }
  return columns;
}

std::vector<double> column_of(const Array& table, std::size_t column) {
  const auto& all = std::get<std::vector<double>>(table.values);
  std::vector<double> own(table.shape[0]);
  for (std::size_t row = 0; row < own.size(); ++row) own[row] = all[row * table.shape[1] + column];
  return own;
}

void select_columns(Array& table, const Shape& columns) {
  const auto select = [&](FieldValues& part) {
    const std::vector<double> all = to_doubles(std::move(part));
    std::vector<double> kept;
    kept.reserve(table.shape[0] * columns.size());
    for (std::size_t row = 0; row < table.shape[0]; ++row) {
      for (const std::size_t column : columns) kept.push_back(all[row * table.shape[1] + column]);
    }
    part = std::move(kept);
  };
  select(table.values);
  if (table.imaginary) select(*table.imaginary);
  table.shape[1] = columns.size();
  if (!table.columns.empty()) table.columns = names_at(table.columns, columns);
}

Array columns_between(Array table, std::size_t first, std::size_t end) {
  Shape columns(end - first);
  std::iota(columns.begin(), columns.end(), first);
  select_columns(table, columns);
  return table;
}

bool select_named_columns(Array& table, const std::vector<std::string>& wanted) {
  const auto places = match_names(wanted, table.columns, table.source);
  if (places) select_columns(table, *places);
  return places.has_value();
}

}  // namespace ifc::formats
