#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/numbers.hpp"
#include "formats/row_labels.hpp"
#include "formats/sheet.hpp"

namespace ifc::formats {
namespace {

bool counts_rows(const Rows& rows, std::size_t column) {
  if (rows.empty()) return false;
  std::size_t expected = rows[0]->cell(column) == "0" ? 0 : 1;
  for (const Row* row : rows) {
    if (row->cell(column) != std::to_string(expected++)) return false;
  }
  return true;
}

bool is_words(std::string_view cell) { return !cell.empty() && !is_number(cell); }

bool is_digits(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == cell.npos;
}

bool is_unit(std::string_view cell) { return cell == "-" || cell.find_first_of("[(") == 0; }

bool starts_like_number(std::string_view cell) {
  const std::size_t start = cell.find_first_not_of("+-.");
  const bool full_width = cell >= "\xEF\xBC\x90" && cell < "\xEF\xBC\x9A";
  return full_width || (start != cell.npos && is_digits(cell.substr(start, 1)));
}

/// Numbers throughout, but for words under a heading that labels the rows.
bool is_data(const Row& row, const Row* above) {
  if (row.comment || std::none_of(row.cells.begin(), row.cells.end(), is_number)) return false;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (!is_words(row.cells[column])) continue;
    const bool headed = above != nullptr && above->cells.size() > std::max<std::size_t>(column, 1);
    if (!headed || !may_be_label(above->cells[column])) return false;
  }
  return true;
}

/// The row under a header, or under its units, above a column that the reader takes for categories.
std::optional<std::size_t> find_first_row_with_words(const Sheet& sheet, const WordReader& reader) {
  const std::vector<Row>& rows = sheet.rows();
  const Rows body = body_rows(sheet, 0);
  const auto is_header = [&](const Row* row) {
    return row->cells.size() >= body.back()->cells.size() &&
           std::none_of(row->cells.begin(), row->cells.end(), is_number);
  };
  auto first = std::find_if(body.begin(), body.end(), is_header);
  if (!reader.holds || first == body.end()) return {};
  const WordColumns words{reader, {(*first)->cells.begin(), (*first)->cells.end()}};
  if (++first != body.end() && is_header(*first) &&
      std::any_of((*first)->cells.begin(), (*first)->cells.end(), is_unit))
    ++first;
  for (std::size_t column = 0; column < words.names.size(); ++column) {
    const Rows below(first, body.end());
    if (!holds_label_words(below, column, words.names[column]) && words.holds(below, column))
      return *first - rows.data();
  }
  return {};
}

std::size_t find_first_data_row(const Sheet& sheet, const WordReader& words) {
  if (const auto first = find_first_row_with_words(sheet, words)) return *first;
  const std::vector<Row>& rows = sheet.rows();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!is_data(rows[i], i == 0 ? nullptr : &rows[i - 1])) continue;
    // pandas heads its index with an empty cell, and unnamed columns with numbers.
    const bool heads_index = rows[i].cells[0].empty() && counts_rows(body_rows(sheet, i + 1), 0);
    return heads_index ? i + 1 : i;
  }
  const Rows body = body_rows(sheet, 0);
  if (body.empty()) fail(sheet.source(), " is empty");
  const auto& cells = body.back()->cells;
  const auto word = std::find_if(cells.begin(), cells.end(), is_words);
  fail(sheet.source(), " has no line of numbers alone: line ", body.back()->line, " holds ",
       in_quotes(word == cells.end() ? "" : *word));
}

std::size_t table_width(const Sheet& sheet, const Rows& body) {
  const Row* widest = *std::max_element(body.begin(), body.end(), [](const Row* a, const Row* b) {
    return a->cells.size() < b->cells.size();
  });
  for (const Row* row : body) {
    if (row->written >= widest->cells.size()) continue;
    fail(sheet.place(*row), " has ", row->written, row->written == 1 ? " value" : " values",
         ", but line ", widest->line, " has ", widest->cells.size(),
         ". Give every row the same number, and start any other line with #");
  }
  return widest->cells.size();
}

/// A first row with a slip in it must not pass for a title.
void refuse_damaged_first_row(const Sheet& sheet, std::size_t first, std::size_t width) {
  while (first > 0 && sheet.rows()[first - 1].comment) --first;
  if (first == 0) return;
  const Row& row = sheet.rows()[first - 1];
  const std::size_t numbers = std::count_if(row.cells.begin(), row.cells.end(), starts_like_number);
  const auto word = std::find_if(row.cells.begin(), row.cells.end(), is_words);
  if (word == row.cells.end() || (word == row.cells.begin() && may_be_label(*word))) return;
  const bool under_header = first > 1 && sheet.rows()[first - 2].cells.size() == width;
  const bool like_a_row = row.cells.size() == width || under_header;
  if (2 * numbers + (like_a_row ? 1 : 0) > row.cells.size()) {
    fail(sheet.place(row), ": ", in_quotes(*word),
         " is not a number. Correct it, or start the line with # to leave it out");
  }
}

/// The name of each column, or nothing.
std::vector<std::string_view> find_header(const Sheet& sheet, std::size_t first, const Rows& body,
                                          std::size_t width) {
  const auto fits = [&](const Row& row) {
    // Columns of notes may be empty in every row.
    return row.cells.size() == width ||
           (row.cells.size() > width && !row.comment && row.cells.size() <= body[0]->written);
  };
  const std::vector<Row>& rows = sheet.rows();
  const Row* header = nullptr;
  for (std::size_t i = first; i-- > 0;) {
    const Row& row = rows[i];
    if (row.comment) {
      const bool prose = std::any_of(row.cells.begin(), row.cells.end(), is_number);
      if (header == nullptr && i + 1 == first && fits(row) && !prose) header = &row;
    } else if (fits(row)) {
      header = &row;
      // A second full line is one of units, unless spaces split a title into as many words.
      const bool words = sheet.delimiter() == ' ' || width == 1;
      if (words && std::none_of(row.cells.begin(), row.cells.end(), is_unit)) break;
    } else if (header == nullptr && row.cells.size() + 1 == width && width > 2 && body.size() > 2 &&
               counts_rows(body, 0)) {
      // R gives the column of row numbers no heading.
      std::vector<std::string_view> names = {""};
      names.insert(names.end(), row.cells.begin(), row.cells.end());
      return names;
    } else if (header != nullptr || std::none_of(row.cells.begin(), row.cells.end(), is_unit)) {
      break;
    }
  }
  return header == nullptr ? std::vector<std::string_view>() : header->cells;
}

/// Refuses the two kinds of table that only a header could tell from another.
void refuse_ambiguous_table(const Sheet& sheet, const Rows& body, std::size_t width) {
  const auto is_split_number = [](const Row* row) {
    const std::string_view whole = row->cell(0);
    const std::string_view fraction = row->cell(1);
    return whole.data() + whole.size() + 1 == fraction.data() &&
           parse_number(message(whole, ",", fraction), ',') && whole.find('.') == whole.npos;
  };
  if (sheet.delimiter() == ',' && width == 2 &&
      std::all_of(body.begin(), body.end(), is_split_number)) {
    fail(sheet.place(*body[0]), ": \"", body[0]->cell(0), ",", body[0]->cell(1),
         "\" could be two numbers, or one with a decimal comma. Add a header that names the ",
         "columns, or use decimal points");
  }
  if (width < 3 || body.size() < 2) return;
  for (std::size_t column = 0; column < width; ++column) {
    if (body[0]->cell(column) != std::to_string(column)) return;
  }
  if (std::all_of(body[1]->cells.begin(), body[1]->cells.end(), is_digits)) return;
  fail(sheet.place(*body[0]), " reads 0, 1, 2, ..., which could be data or column numbers. ",
       "Remove the line (header=False in pandas), or write 0.0 if it is data");
}

/// One heading above "0,5" shows that the comma is a decimal mark.
bool is_one_column_with_decimal_commas(const Sheet& sheet, std::size_t first, const Rows& body) {
  if (sheet.delimiter() != ',' || first == 0) return false;
  const Row& above = sheet.rows()[first - 1];
  if (above.comment || above.written != 1 || above.cells[0].find(' ') != std::string::npos) {
    return false;
  }
  return std::all_of(body.begin(), body.end(), [](const Row* row) {
    return row->written <= 2 && row->cell(0).find('.') == std::string::npos &&
           parse_number(message(row->cell(0), ",", row->cell(1)), ',');
  });
}

}  // namespace

Array read_table(const Sheet& sheet, const WordReader& words) {
  const std::string& source = sheet.source();
  const std::size_t first = find_first_data_row(sheet, words);
  const Rows body = body_rows(sheet, first);

  if (is_one_column_with_decimal_commas(sheet, first, body)) {
    refuse_damaged_first_row(sheet, first, 1);
    std::vector<double> values;
    for (const Row* row : body) {
      values.push_back(parse_number(message(row->cell(0), ",", row->cell(1)), ',').value_or(0));
    }
    return {{body.size(), 1},
            std::move(values),
            {printable(sheet.rows()[first - 1].cells[0])},
            source,
            ArrayFormat::text};
  }

  const std::size_t width = table_width(sheet, body);
  refuse_damaged_first_row(sheet, first, width);
  const std::vector<std::string_view> header = find_header(sheet, first, body, width);
  if (header.empty()) refuse_ambiguous_table(sheet, body, width);
  if (!header.empty()) refuse_totals(sheet, body, header[0]);

  Shape columns;
  Names names, labels;
  for (std::size_t column = 0; column < std::max(width, header.size()); ++column) {
    const auto is_empty = [&](const Row* row) { return row->cell(column).empty(); };
    if (header.empty()) {
      if (!std::all_of(body.begin(), body.end(), is_empty)) columns.push_back(column);
    } else if (width > 1 && holds_label_words(body, column, header[column])) {
      labels.push_back(printable(header[column]));
    } else {
      columns.push_back(column);
      names.push_back(printable(header[column]));
    }
  }
  if (columns.empty()) fail(source, " has only columns that label its rows, and no data");
  Array table = read_numbers(sheet, body, columns,
                             {words, words.holds ? Names(header.begin(), header.end()) : Names()});
  table.columns = std::move(names);
  table.left_out = std::move(labels);
  const auto is_name = [](const std::string& name) { return is_words(name) || may_be_label(name); };
  if (!std::all_of(table.columns.begin(), table.columns.end(), is_name)) {
    leave_out_labels(table, {});
    table.columns.clear();
  }
  return table;
}

}  // namespace ifc::formats
