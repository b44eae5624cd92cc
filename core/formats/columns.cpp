#include "formats/columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace ifc::formats {
namespace {

/// These are also an inner diameter, a refractive index and nitric oxide.
bool is_doubtful_keyword(std::string_view word) {
  return is_one_of(word, {"", "id", "index", "no", "nr"});
}

/// The first cell that shows a decimal mark.
struct Witness {
  const Row* row = nullptr;
  std::string_view cell;

  void see(const Row* seen_row, std::string_view seen_cell) {
    if (row == nullptr) *this = {seen_row, seen_cell};
  }
  explicit operator bool() const { return row != nullptr; }
};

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
      const bool with_point = parse_number(cell, '.').has_value();
      const bool with_comma = parse_number(cell, ',').has_value();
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

}  // namespace

Rows body_rows(const Sheet& sheet, std::size_t first) {
  Rows rows;
  for (std::size_t i = first; i < sheet.rows().size(); ++i) {
    if (!sheet.rows()[i].comment) rows.push_back(&sheet.rows()[i]);
  }
  return rows;
}

bool is_label_keyword(std::string_view word) {
  return is_one_of(word, {"run",    "runid",     "runno",    "runnumber", "runname",     "case",
                          "caseid", "casename",  "job",      "jobid",     "sample",      "name",
                          "#",      "unnamed:0", "node",     "nodeid",    "nodenumber",  "note",
                          "notes",  "comment",   "comments", "remarks",   "description", "date",
                          "status", "evalid",    "interface"});
}

bool may_be_label(std::string_view name) {
  const std::string word = keyword(name);
  return is_label_keyword(word) || is_doubtful_keyword(word);
}

bool is_label(const Sheet& sheet, const Rows& rows, std::size_t column, std::string_view name) {
  if (!may_be_label(name)) return false;
  for (const Row* row : rows) {
    if (column == 0 && is_one_of(keyword(row->cell(0)), {"total", "sum", "mean", "average"})) {
      fail(sheet.place(*row), ": ", in_quotes(row->cell(0)), " is not a run. Remove the line");
    }
  }
  if (is_label_keyword(keyword(name))) return true;

  std::set<double> values;
  for (const Row* row : rows) {
    const std::string_view cell = row->cell(column);
    if (!cell.empty() && !is_number(cell)) return true;
    const double value = parse_number(cell).value_or(0.5);
    if (!std::isnan(value)) values.insert(value);
  }
  const auto is_whole = [](double value) { return value == std::floor(value); };
  if (!std::all_of(values.begin(), values.end(), is_whole)) return false;
  if (values.empty() || (name.empty() && column == 0)) return true;
  const double range = *values.rbegin() - *values.begin();
  if (std::abs(*values.begin() - 0.5) < 1 && range + 1 == static_cast<double>(values.size())) {
    return true;
  }
  fail(sheet.source(), ": column ", column + 1, ", ", in_quotes(name), ", could number the runs ",
       "or hold data. Call it \"run\" to have it ignored, or give it a fuller name");
}

bool counts_rows(const Rows& rows, std::size_t column) {
  if (rows.empty()) return false;
  std::size_t expected = rows[0]->cell(column) == "0" ? 0 : 1;
  for (const Row* row : rows) {
    if (row->cell(column) != std::to_string(expected++)) return false;
  }
  return true;
}

std::vector<double> read_numbers(const Sheet& sheet, const Rows& rows, const Shape& columns) {
  const char decimal_mark = choose_decimal_mark(sheet, rows, columns);
  std::vector<double> values;
  values.reserve(rows.size() * columns.size());
  for (const Row* row : rows) {
    for (const std::size_t column : columns) {
      const std::optional<double> value = parse_number(row->cell(column), decimal_mark);
      if (!value) {
        fail(sheet.place(*row), ", column ", column + 1, ": ", in_quotes(row->cell(column)),
             " is not a number. Correct it, or start the line with # to leave it out");
      }
      values.push_back(*value);
    }
  }
  return values;
}

}  // namespace ifc::formats
