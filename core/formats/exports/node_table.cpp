#include "formats/exports/node_table.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/positions.hpp"
#include "formats/row_labels.hpp"

namespace ifc::formats {
namespace {

bool has_open_bracket(std::string_view name) {
  const auto count = [&](char letter) { return std::count(name.begin(), name.end(), letter); };
  return count('(') + count('[') > count(')') + count(']');
}

/// Joins the cells that the delimiter cut out of one name: a unit, or COMSOL's "@ a=1, b=2". With
/// `by_gaps`, so are words that only one space parts.
Names rejoined_names(const Row& row, char delimiter, bool by_gaps) {
  Names names;
  const char* last_end = nullptr;
  for (const std::string_view cell : row.cells) {
    bool continues = false;
    if (!names.empty()) {
      const std::string& name = names.back();
      const bool is_parameter = name.find('@') != name.npos && cell.find('@') == cell.npos &&
                                (cell.find('=') != cell.npos || name.ends_with('@'));
      const bool adjoins = by_gaps && cell.data() == last_end + 1 && *last_end == ' ';
      continues = has_open_bracket(name) || is_parameter ||
                  (delimiter == ' ' && (cell.find_first_of("([@") == 0 || adjoins));
    }
    if (continues) {
      names.back() += message(delimiter == ' ' ? " " : ", ", printable(cell));
    } else {
      names.push_back(printable(cell));
    }
    last_end = cell.data() + cell.size();
  }
  return names;
}

/// COMSOL ends each name with the run's parameters. Only those that tell the columns apart stay.
void drop_run_parameters(Names& names) {
  std::vector<Names> parameters(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t at = names[i].find(" @ ");
    if (at == names[i].npos) continue;
    for (const auto parameter : split(std::string_view(names[i]).substr(at + 3), ",;")) {
      if (!parameter.empty()) parameters[i].emplace_back(trimmed(parameter));
    }
    names[i].erase(at);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const char* separator = " @ ";
    for (const std::string& own : parameters[i]) {
      const auto shares = [&](const Names& other) {
        return other.empty() || std::count(other.begin(), other.end(), own) > 0;
      };
      if (std::all_of(parameters.begin(), parameters.end(), shares)) continue;
      names[i] += std::exchange(separator, ", ") + own;
    }
  }
}

/// The row's names, if there is one for each column and some are positions.
Names position_header(const Row& row, char delimiter, const Row& data) {
  const auto fits = [&](const Names& names) {
    // Columns of words may be empty in every row.
    return names.size() >= data.cells.size() && names.size() <= data.written &&
           std::none_of(names.begin(), names.end(), is_number) &&
           std::any_of(names.begin(), names.end(),
                       [](const auto& name) { return !axis_named(name).empty(); });
  };
  for (const bool by_gaps : {false, true}) {
    if (Names names = rejoined_names(row, delimiter, by_gaps); fits(names)) return names;
  }
  return {};
}

/// A row of units, of dashes, or of Abaqus's "@Loc 1".
bool may_stand_under(const Row& row, const Names& header) {
  if (row.comment || row.cells.size() != header.size()) return true;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (axis_named(header[column]).empty()) continue;
    const std::string_view cell = row.cells[column];
    if (cell.empty() || cell.find_first_of("[(-@") == 0 ||
        is_one_of(lowercase(cell), {"m", "mm", "cm", "km", "um", "µm", "nm", "in", "ft", "s", "ms",
                                    "sec", "min", "h"})) {
      return true;
    }
  }
  return false;
}

bool is_row_of_numbers(const Row& row) {
  return !row.comment && !row.cells[0].starts_with('@') &&
         std::any_of(row.cells.begin(), row.cells.end(), is_number);
}

RunArray read_rows(const Sheet& sheet, const Rows& body, Names header, const Row* units) {
  const std::size_t width = header.size();
  for (const Row* row : body) {
    if (row->cells.size() <= width && row->written >= body[0]->cells.size()) continue;
    fail(sheet.place(*row), " has ", row->written, row->written == 1 ? " value" : " values",
         ", but the header has ", width,
         ". Give every row the same number, and start any other line with #");
  }
  RunArray run;
  Shape numeric;
  for (std::size_t column = 0; column < width; ++column) {
    const auto has_number = [&](const Row* row) { return is_number(row->cell(column)); };
    const bool holds_words = std::none_of(body.begin(), body.end(), has_number) ||
                             holds_label_words(body, column, header[column]);
    (holds_words ? run.word_columns : numeric).push_back(column);
    if (units != nullptr)
      run.units.emplace_back(unit_in(message("_[", printable(units->cell(column)), "]")));
  }
  run.array = read_numbers(sheet, body, numeric);
  const auto widen = [&](FieldValues& part) {
    const std::vector<double> numbers = to_doubles(std::move(part));
    std::vector<double> values(body.size() * width);
    for (std::size_t i = 0; i < numbers.size(); ++i)
      values[i / numeric.size() * width + numeric[i % numeric.size()]] = numbers[i];
    part = std::move(values);
  };
  if (numeric.size() < width) widen(run.array.values);
  if (numeric.size() < width && run.array.imaginary) widen(*run.array.imaginary);
  drop_run_parameters(header);
  run.array.shape[1] = width;
  run.array.columns = std::move(header);
  return run;
}

}  // namespace

std::optional<RunArray> read_node_table(const Sheet& sheet) {
  constexpr std::size_t kMaxLinesAbove = 100;
  const std::vector<Row>& rows = sheet.rows();
  // A title may have numbers in it too, so each such line is tried as the first of the table.
  for (std::size_t first = 1; first < std::min(rows.size(), kMaxLinesAbove); ++first) {
    if (!is_row_of_numbers(rows[first]) || rows[first].cells.size() < 2) continue;
    for (std::size_t i = first; i-- > 0 && !is_row_of_numbers(rows[i]);) {
      Names header = position_header(rows[i], sheet.delimiter(), rows[first]);
      const auto stands_under = [&](const Row& row) { return may_stand_under(row, header); };
      if (header.empty() || !std::all_of(&rows[i + 1], &rows[first], stands_under)) continue;
      const Row& next = rows[i + 1];
      const bool has_units =
          i + 1 < first && next.cells.size() == header.size() && !next.cells[0].starts_with("--");
      return read_rows(sheet, body_rows(sheet, first), std::move(header),
                       has_units ? &next : nullptr);
    }
  }
  return std::nullopt;
}

}  // namespace ifc::formats
