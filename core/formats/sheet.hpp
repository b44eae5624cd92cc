#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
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
  std::string_view text = {};           ///< As it was written, without the end of its line.
  std::string_view remark = {};         ///< The end of that, from a # after its cells.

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
  [[nodiscard]] const std::string& text() const { return text_; }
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

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
std::string with_guard(std::string_view text);
std::string_view without_guard(std::string_view cell);
/// In quotes, if it would not otherwise be read whole between any of the delimiters.
std::string as_cell(std::string_view text, std::string_view delimiters);
/// Both, for a new CSV file.
inline std::string text_cell(std::string_view text) { return as_cell(with_guard(text), ",;"); }

/// Gives numbers for the words of categories.
struct WordReader {
  /// Whether the column of that name, which has some words, is of categories.
  std::function<bool(const std::string& name, std::span<const std::string_view> cells)> holds;
  std::function<double(const std::string& name, std::string_view cell)> value;
};

struct WordColumns {
  WordReader reader;
  Names names;  ///< Of all the sheet's columns. One without a name may hold no words.

  [[nodiscard]] bool holds(const Rows& rows, std::size_t column) const;
};

/// The decimal mark that fits all the numbers in these columns.
char choose_decimal_mark(const Sheet& sheet, const Rows& rows, const Shape& columns);

/// The numbers in these columns, under that mark.
Array read_numbers(const Sheet& sheet, const Rows& rows, const Shape& columns,
                   const WordColumns& words = {});

/// Reads rows of numbers, below any title and header. Words that label the rows are left out, and
/// others need a reader.
Array read_table(const Sheet& sheet, const WordReader& words = {});

}  // namespace ifc::formats
