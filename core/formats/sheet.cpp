#include "formats/sheet.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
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
    Row row{.line = line_, .text = rest_};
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
    row.remark = rest_.substr(0, rest_.find_first_of("\r\n"));
    row.text.remove_suffix(rest_.size() - row.remark.size());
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
      // Spaces would make two numbers of "1 + 2i".
      score += static_cast<double>(std::count_if(row.cells.begin(), row.cells.end(), [](auto cell) {
        return cell.find(' ') != cell.npos && is_number(cell);
      }));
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

std::string with_guard(std::string_view text) {
  return message(text.find_first_of("=+-@") == 0 ? "'" : "", text);
}

std::string_view without_guard(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0);
}

std::string as_cell(std::string_view text, std::string_view delimiters) {
  const bool is_plain = text.find_first_of(delimiters) == text.npos &&
                        text.find_first_of("\"#\r\n") == text.npos && !text.starts_with('%');
  return is_plain ? std::string(text) : in_double_quotes(text);
}

Rows body_rows(const Sheet& sheet, std::size_t first) {
  Rows rows;
  for (std::size_t i = first; i < sheet.rows().size(); ++i) {
    if (!sheet.rows()[i].comment) rows.push_back(&sheet.rows()[i]);
  }
  return rows;
}

}  // namespace ifc::formats
