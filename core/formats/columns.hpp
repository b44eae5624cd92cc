#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/arrays.hpp"
#include "formats/sheet.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

using Rows = std::vector<const Row*>;

/// The rows from `first` on, without the comments.
Rows body_rows(const Sheet& sheet, std::size_t first);

/// Whether a column with this keyword() labels the rows, whatever it holds.
bool is_label_keyword(std::string_view word);

/// Whether a column of this name may label the rows, like "run" or "notes", rather than hold data.
bool may_be_label(std::string_view name);

/// Whether the column does label the rows. Throws an Error where that cannot be told.
bool is_label(const Sheet& sheet, const Rows& rows, std::size_t column, std::string_view name);

/// Whether the column reads 0, 1, 2, ... or 1, 2, 3, ...
bool counts_rows(const Rows& rows, std::size_t column);

/// The numbers in these columns, row by row, under the one decimal mark that fits them all.
std::vector<double> read_numbers(const Sheet& sheet, const Rows& rows, const Shape& columns);

/// Reads rows of numbers, below any title and header. Columns that label the rows are left out.
Array read_table(const Sheet& sheet);

}  // namespace ifc::formats
