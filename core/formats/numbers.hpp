#pragma once

#include <optional>
#include <string_view>

namespace ifc::formats {

/// Reads a number whose decimal mark is '.' or ','. It may group its thousands, and have Fortran's
/// D for its exponent. An empty cell, and the words for a missing value, give NaN.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

/// Whether the cell is filled and is a number under either decimal mark.
bool is_number(std::string_view cell);

/// "#N/A", "#DIV/0!" and their like.
bool is_spreadsheet_error(std::string_view cell);

}  // namespace ifc::formats
