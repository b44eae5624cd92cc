#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "formats/arrays.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

struct Row {
  std::size_t line = 0;
  std::vector<std::string_view> cells;  ///< Trimmed and unquoted, up to the last that is filled.
  std::size_t written = 0;              ///< The number of cells with the empty ones at the end.
  bool comment = false;                 ///< The line began with # or %, which is left out.

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// Text split into rows of cells, at whichever of semicolons, tabs, commas, bars and spaces
/// yields the most numbers. Empty rows are left out.
class Sheet {
 public:
  using HeadingTest = bool (*)(std::string_view cell);

  /// Where a heading is known, the delimiter is the first that sets it apart.
  Sheet(std::string text, std::string source, HeadingTest is_heading = nullptr);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] const std::string& source() const { return source_; }
  /// "runs.csv, line 7", for messages.
  [[nodiscard]] std::string place(const Row& row) const;

 private:
  std::string text_;
  std::string source_;
  std::deque<std::string> unescaped_;  ///< The cells that are not slices of the text.
  char delimiter_ = ' ';
  std::vector<Row> rows_;
};

using Rows = std::vector<const Row*>;

/// The rows from `first` on, without the comments.
Rows body_rows(const Sheet& sheet, std::size_t first);

/// The numbers in these columns, under the one decimal mark that fits them all.
Array read_numbers(const Sheet& sheet, const Rows& rows, const Shape& columns);

/// Reads rows of numbers, below any title and header. Words that label the rows are left out.
Array read_table(const Sheet& sheet);

}  // namespace ifc::formats
