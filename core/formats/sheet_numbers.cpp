#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/numbers.hpp"
#include "formats/sheet.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {
namespace {

/// The first cell that shows a decimal mark.
struct Witness {
  const Row* row = nullptr;
  std::string_view cell;

  void see(const Row* seen_row, std::string_view seen_cell) {
    if (row == nullptr) *this = {seen_row, seen_cell};
  }
  explicit operator bool() const { return row != nullptr; }
};

}  // namespace

char choose_decimal_mark(const Sheet& sheet, const Rows& rows, const Shape& columns) {
  const auto has_comma = [](const Row* row) {
    return std::any_of(row->cells.begin(), row->cells.end(),
                       [](std::string_view cell) { return cell.find(',') != cell.npos; });
  };
  const bool semicolons = sheet.delimiter() == ';';
  if (!semicolons && std::none_of(rows.begin(), rows.end(), has_comma)) return '.';

  Witness point;
  Witness comma;
  Witness point_or_thousands;
  Witness comma_or_thousands;
  for (const Row* row : rows) {
    for (const std::size_t column : columns) {
      const std::string_view cell = row->cell(column);
      // Only a second comma, or a point, can contradict a decimal comma.
      if (comma && cell.find('.') == cell.npos && cell.find(',') == cell.rfind(',')) continue;
      const bool with_point = is_number_with(cell, '.');
      const bool with_comma = is_number_with(cell, ',');
      if (with_point != with_comma) {
        (with_point ? point : comma).see(row, cell);
      } else if (with_point && cell.find_first_of(".,") != cell.npos) {
        (cell.find('.') != cell.npos ? point_or_thousands : comma_or_thousands).see(row, cell);
      }
    }
  }
  if (point && comma) {
    fail(sheet.place(*comma.row), ": ", in_quotes(comma.cell), " has a decimal comma, but ",
         in_quotes(point.cell), " on line ", point.row->line,
         " has a decimal point. Use one of the two throughout");
  }
  if (point || comma) return point ? '.' : ',';
  // Semicolons go with decimal commas, and all other delimiters with points.
  if (const Witness& odd = semicolons ? point_or_thousands : comma_or_thousands) {
    fail(sheet.place(*odd.row), ": ", in_quotes(odd.cell), " could have a decimal mark or a ",
         "thousands separator. Save the numbers without separators, or add a fourth decimal");
  }
  return semicolons ? ',' : '.';
}

bool WordColumns::holds(const Rows& rows, std::size_t column) const {
  const auto has_word = [&](const Row* row) {
    return !row->cell(column).empty() && !is_number(row->cell(column));
  };
  if (column >= names.size() || names[column].empty() ||
      std::none_of(rows.begin(), rows.end(), has_word))
    return false;
  std::vector<std::string_view> cells;
  for (const Row* row : rows) cells.push_back(row->cell(column));
  return reader.holds(names[column], cells);
}

Array read_numbers(const Sheet& sheet, const Rows& rows, const Shape& columns,
                   const WordColumns& words) {
  Shape of_words = columns;
  std::erase_if(of_words, [&](std::size_t column) { return !words.holds(rows, column); });
  const char decimal_mark = choose_decimal_mark(sheet, rows, columns);
  std::vector<double> values, imaginary;
  values.reserve(rows.size() * columns.size());
  for (const Row* row : rows) {
    for (const std::size_t column : columns) {
      if (contains(of_words, column)) {
        values.push_back(at_place(sheet.place(*row), [&] {
          return words.reader.value(words.names[column], row->cell(column));
        }));
        continue;
      }
      if (const auto value = parse_number(row->cell(column), decimal_mark)) {
        values.push_back(*value);
        continue;
      }
      const auto parts = parse_complex(row->cell(column), decimal_mark);
      if (!parts) {
        fail(sheet.place(*row), ", column ", column + 1, ": ", in_quotes(row->cell(column)),
             " is not a number. Correct it, or start the line with # to leave it out");
      }
      imaginary.resize(rows.size() * columns.size());
      imaginary[values.size()] = (*parts)[1];
      values.push_back((*parts)[0]);
    }
  }
  Array table{
      {rows.size(), columns.size()}, std::move(values), {}, sheet.source(), ArrayFormat::text};
  if (!imaginary.empty()) table.imaginary = std::move(imaginary);
  return table;
}

}  // namespace ifc::formats
