#include "formats/sheet.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"

namespace ifc::formats {
namespace {

constexpr std::size_t kSampledRows = 200;

class RowScanner {
 public:
  RowScanner(std::string_view text, char delimiter, std::deque<std::string>& unescaped)
      : rest_(text), delimiter_(delimiter), unescaped_(unescaped) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  /// The line of a quote that was never closed, or zero.
  [[nodiscard]] std::size_t open_quote() const { return open_quote_; }

  Row next_row() {
    Row row{.line = line_};
    skip_padding();
    if (rest_.starts_with('#') || rest_.starts_with('%')) {
      row.comment = !is_spreadsheet_error(rest_.substr(0, rest_.find_first_of(",;| \t\r\n")));
      if (row.comment) rest_.remove_prefix(std::min(rest_.find_first_not_of("#%"), rest_.size()));
    }
    do {
      skip_padding();
      const bool quoted = rest_.starts_with('"');
      row.cells.push_back(trimmed(quoted ? quoted_cell(row.comment) : bare_cell()));
    } while (skip_delimiter());
    skip_line();

    row.written = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (delimiter_ == ' ') row.written = row.cells.size();
    // A spreadsheet quotes a comment that holds its delimiter.
    if (row.cells.size() == 1 && row.cells[0].starts_with("# ")) row.comment = true;
    return row;
  }

 private:
  [[nodiscard]] bool is_delimiter(char c) const {
    return c == delimiter_ || (delimiter_ == ' ' && c == '\t');
  }

  void skip_padding() {
    while (rest_.starts_with(' ') || (rest_.starts_with('\t') && delimiter_ != '\t')) {
      rest_.remove_prefix(1);
    }
  }

  bool skip_delimiter() {
    if (rest_.empty() || !is_delimiter(rest_[0])) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_line() {
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_;
  }

  std::string_view bare_cell() {
    std::size_t end = 0;
    for (; end < rest_.size(); ++end) {
      const char c = rest_[end];
      if (is_delimiter(c) || c == '\n' || c == '\r') break;
      const bool after_space = end == 0 ? delimiter_ == ' ' : rest_[end - 1] == ' ';
      if (c == '#' && after_space && rest_.substr(end).starts_with("# ")) break;
    }
    const std::string_view cell = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return cell;
  }

  std::string_view quoted_cell(bool in_comment) {
    std::size_t close = rest_.find('"', 1);
    while (close != rest_.npos && rest_.substr(close).starts_with("\"\"")) {
      close = rest_.find('"', close + 2);
    }
    const std::string_view inside = rest_.substr(1, close - 1);
    const auto breaks = static_cast<std::size_t>(std::count(inside.begin(), inside.end(), '\n'));
    const std::size_t after = rest_.find_first_not_of(delimiter_ == ' ' ? "" : " ", close + 1);
    const bool ends_cell = after == rest_.npos || is_delimiter(rest_[after]) ||
                           rest_[after] == '\r' || rest_[after] == '\n';
    if (close == rest_.npos || !ends_cell || (in_comment && breaks > 0)) {
      if (close == rest_.npos && !in_comment && open_quote_ == 0) open_quote_ = line_;
      return bare_cell();
    }
    line_ += breaks;
    rest_.remove_prefix(std::min(after, rest_.size()));
    if (inside.find('"') == inside.npos) return inside;
    std::string& cell = unescaped_.emplace_back();
    for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) cell += inside[i];
    return cell;
  }

  std::string_view rest_;
  char delimiter_;
  std::deque<std::string>& unescaped_;
  std::size_t line_ = 1;
  std::size_t open_quote_ = 0;
};

char delimiter_around_heading(std::string_view text, Sheet::HeadingTest is_heading) {
  for (const char delimiter : {';', '\t', ',', '|'}) {
    std::deque<std::string> unescaped;
    RowScanner scanner(text, delimiter, unescaped);
    for (std::size_t rows = 0; !scanner.done() && rows < kSampledRows; ++rows) {
      const std::vector<std::string_view> cells = scanner.next_row().cells;
      if (cells.size() > 1 && std::any_of(cells.begin(), cells.end(), is_heading)) return delimiter;
    }
  }
  return ' ';
}

char delimiter_around_numbers(std::string_view text) {
  constexpr std::size_t kEnoughNumbers = 2000;
  char best = ' ';
  double most = 0;
  for (const char delimiter : {';', '\t', ',', '|', ' '}) {
    if (delimiter != ' ' && text.find(delimiter) == text.npos) continue;
    std::deque<std::string> unescaped;
    RowScanner scanner(text, delimiter, unescaped);
    std::size_t rows = 0;
    std::size_t cells = 0;
    double score = 0;
    while (!scanner.done() && rows < kSampledRows && cells < kEnoughNumbers) {
      const Row row = scanner.next_row();
      if (row.comment || row.cells.empty()) continue;
      ++rows;
      const auto numbers = std::count_if(row.cells.begin(), row.cells.end(), is_number);
      const auto filled = std::count_if(row.cells.begin(), row.cells.end(),
                                        [](std::string_view cell) { return !cell.empty(); });
      cells += numbers;
      // Weighting by their share keeps the numbers in a title or a note from deciding.
      score += static_cast<double>(numbers * numbers) / static_cast<double>(filled);
    }
    score /= static_cast<double>(std::max<std::size_t>(rows, 1));
    if (score > most) {
      most = score;
      best = delimiter;
    }
  }
  return best;
}

/// Tabs that line columns up by eye give rows of uneven length, and mark no empty cells.
void merge_aligning_tabs(std::vector<Row>& rows) {
  std::size_t width = 0;
  bool uneven = false;
  for (const Row& row : rows) {
    if (row.comment || row.cells.size() < 2) continue;
    uneven = uneven || (width != 0 && row.written != width);
    width = row.written;
  }
  if (!uneven) return;
  for (Row& row : rows) {
    std::erase(row.cells, std::string_view());
    row.written = row.cells.size();
  }
}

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

bool is_words(std::string_view cell) { return !cell.empty() && !is_number(cell); }

bool is_digits(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == cell.npos;
}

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

std::size_t find_first_data_row(const Sheet& sheet) {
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

bool is_unit(std::string_view cell) { return cell == "-" || cell.find_first_of("[(") == 0; }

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

Sheet::Sheet(std::string text, std::string source, HeadingTest is_heading)
    : text_(std::move(text)),
      source_(std::move(source)),
      delimiter_(is_heading != nullptr ? delimiter_around_heading(text_, is_heading)
                                       : delimiter_around_numbers(text_)) {
  RowScanner scanner(text_, delimiter_, unescaped_);
  while (!scanner.done()) {
    Row row = scanner.next_row();
    if (scanner.open_quote() != 0) {
      fail(source_, ", line ", scanner.open_quote(), ": a quotation mark is never closed");
    }
    if (!row.cells.empty()) rows_.push_back(std::move(row));
  }
  if (delimiter_ == '\t') merge_aligning_tabs(rows_);
}

std::string Sheet::place(const Row& row) const { return message(source_, ", line ", row.line); }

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

Array read_table(const Sheet& sheet) {
  const std::string& source = sheet.source();
  const std::size_t first = find_first_data_row(sheet);
  const Rows body = body_rows(sheet, first);
  Array table{.source = source, .format = ArrayFormat::text};

  if (is_one_column_with_decimal_commas(sheet, first, body)) {
    refuse_damaged_first_row(sheet, first, 1);
    std::vector<double> values;
    for (const Row* row : body) {
      values.push_back(parse_number(message(row->cell(0), ",", row->cell(1)), ',').value_or(0));
    }
    table.shape = {body.size(), 1};
    table.values = std::move(values);
    table.columns = {printable(sheet.rows()[first - 1].cells[0])};
    return table;
  }

  const std::size_t width = table_width(sheet, body);
  refuse_damaged_first_row(sheet, first, width);
  const std::vector<std::string_view> header = find_header(sheet, first, body, width);
  if (header.empty()) refuse_ambiguous_table(sheet, body, width);

  Shape columns;
  for (std::size_t column = 0; column < std::max(width, header.size()); ++column) {
    const bool unused = header.empty()
                            ? std::all_of(body.begin(), body.end(),
                                          [&](const Row* row) { return row->cell(column).empty(); })
                            : width > 1 && is_label(sheet, body, column, header[column]);
    if (unused) continue;
    columns.push_back(column);
    if (!header.empty()) table.columns.push_back(printable(header[column]));
  }
  if (columns.empty()) fail(source, " has only columns that label its rows, and no data");
  if (!std::all_of(table.columns.begin(), table.columns.end(), is_words)) table.columns.clear();
  table.shape = {body.size(), columns.size()};
  table.values = read_numbers(sheet, body, columns);
  return table;
}

}  // namespace ifc::formats
