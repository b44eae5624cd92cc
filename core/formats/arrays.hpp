#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "data/match_names.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

using Shape = std::vector<std::size_t>;

/// The product of the lengths, or SIZE_MAX where it overflows.
std::size_t element_count(std::span<const std::size_t> shape);
/// As NumPy prints it: (5,) or (5, 3).
std::string shape_text(std::span<const std::size_t> shape);

/// Transposes the axes from `first` on.
void reverse_axes(Array& array, std::size_t first = 0);
void move_axis(Array& array, std::size_t from, std::size_t to);
/// Reorders values that were stored with the first axis varying fastest.
void from_column_major(Array& array);

inline std::size_t value_count(const FieldValues& field) {
  return std::visit([](const auto& values) { return values.size(); }, field);
}

std::vector<double> to_doubles(FieldValues values);

inline bool contains(const Shape& places, std::size_t place) {
  return std::find(places.begin(), places.end(), place) != places.end();
}

/// The places of those of the wanted names that the header has.
Shape named_columns(const Names& wanted, const Names& header, std::string_view source);
Names names_at(const Names& header, const Shape& columns);
/// One column of a table of doubles.
std::vector<double> column_of(const Array& table, std::size_t column);
/// Keeps these columns of a table, in this order.
void select_columns(Array& table, const Shape& columns);
Array columns_between(Array table, std::size_t first, std::size_t end);

/// Puts a table's columns in the order of `wanted`, and drops any others, where its header has
/// all those names. Returns false where the columns must be taken by position instead, and throws
/// an Error where the header contradicts that.
bool select_named_columns(Array& table, const std::vector<std::string>& wanted);

}  // namespace ifc::formats
