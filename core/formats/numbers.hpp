#pragma once

#include <optional>
#include <string_view>

namespace ifc::formats {

/// Reads a number whose decimal mark is '.' or ','. It may group its thousands, and have Fortran's
/// D for its exponent. An empty cell, and the words for a missing value, give NaN.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

/// Reads a number in C's spelling, quickly.
std::optional<double> parse_plain_number(std::string_view word);

/// Whether the cell is filled and is a number under either decimal mark.
bool is_number(std::string_view cell);

/// "#N/A", "#DIV/0!" and their like.
bool is_spreadsheet_error(std::string_view cell);

}  // namespace ifc::formats
