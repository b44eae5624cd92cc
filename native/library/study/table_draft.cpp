#include "study/table_draft.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/message.hpp"
#include "formats/numbers.hpp"
#include "formats/ranges.hpp"
#include "formats/row_labels.hpp"

namespace ifc::native {

using formats::Row;

TableDraft::TableDraft(const formats::RunSheet& table)
    : table_(table),
      decimal_mark_(formats::choose_decimal_mark(table.sheet, table.rows, table.columns.numeric())),
      header_(table.header.cells.begin(), table.header.cells.end()) {
  const std::string_view after(table.header.text.data() + table.header.text.size());
  line_end_ = after.starts_with("\r\n") ? "\r\n" : after.starts_with('\r') ? "\r" : "\n";
  for (const Row* row : table.rows) runs_.emplace_back(row->cells.begin(), row->cells.end());
}

std::size_t TableDraft::column(const std::string& heading) {
  const auto found = std::find(header_.begin(), header_.end(), heading);
  if (found != header_.end()) return found - header_.begin();
  header_.push_back(heading);
  return header_.size() - 1;
}

const std::string& TableDraft::cell(std::size_t run, std::size_t column) const {
  static const std::string kEmpty;
  return column < runs_[run].size() ? runs_[run][column] : kEmpty;
}

void TableDraft::set(std::size_t run, std::size_t column, const std::string& text) {
  runs_[run].resize(std::max(runs_[run].size(), column + 1));
  runs_[run][column] = formats::is_number(text) ? text : formats::with_guard(text);
}

void TableDraft::set(std::size_t run, std::size_t column, double number) {
  std::string text = exact_text(number);
  std::replace(text.begin(), text.end(), '.', decimal_mark_);
  set(run, column, text);
}

/// The next of a column that counts the rows, or what all the runs at that label have.
std::string TableDraft::like_others(std::size_t column, double label) const {
  std::vector<double> numbers;
  for (std::size_t run = 0; run + 1 < runs_.size(); ++run)
    numbers.push_back(formats::parse_number(cell(run, column)).value_or(NAN));
  if (numbers.size() > 1 && formats::are_consecutive(numbers))
    return exact_text(*std::max_element(numbers.begin(), numbers.end()) + 1);
  std::set<std::string> cells;
  for (std::size_t run = 0; run < table_.runs.size(); ++run) {
    if (table_.runs[run].label == label) cells.insert(cell(run, column));
  }
  return cells.size() == 1 && !formats::may_be_label(header_[column]) ? *cells.begin() : "";
}

std::size_t TableDraft::append(const PlannedRun& run, const std::vector<InputInfo>& inputs) {
  const formats::RunColumns& columns = table_.columns;
  const std::size_t place = runs_.size();
  runs_.emplace_back(header_.size());
  const formats::Shape numeric = columns.numeric();
  for (std::size_t k = 0; k < columns.names.size(); ++k) {
    if (k != columns.file && k != columns.cost && k != columns.status &&
        !formats::contains(numeric, k))
      runs_[place][k] = like_others(k, run.label);
  }
  set(place, numeric[0], run.label);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string word = value_text(inputs[i], run.x[i]);
    formats::is_number(word) ? set(place, columns.inputs[i], run.x[i])
                             : set(place, columns.inputs[i], word);
  }
  return place;
}

void TableDraft::state_range(const InputInfo& range) {
  const std::string heading = message(formats::kRangeHeading, range_text(range));
  for (std::string& own : header_) {
    const auto text = formats::stated_after(formats::kRangeHeading, own);
    if (text && find_names({parse_range(*text).name}, {range.name}, "the header")[0]) own = heading;
  }
  column(heading);
}

void TableDraft::state_constraint(const std::string& text) {
  column(message(formats::kWhereHeading, printable(text)));
}

bool TableDraft::state_guesses(const StudyInputs& study) {
  const std::size_t before = header_.size();
  for (const InputInfo& input : study.space.inputs) {
    if (input.stated.empty() && input.kind != InputKind::category) state_range(input);
  }
  // Once the ranges are stated, only failures cut a corner off, and later runs may move that.
  for (const std::string& text : header_.size() > before ? study.region : Names())
    state_constraint(text);
  return header_.size() > before;
}

std::string TableDraft::line(const Names& cells) const {
  const char delimiter = table_.sheet.delimiter();
  std::string text;
  for (std::size_t k = 0; k < header_.size(); ++k) {
    const std::string_view own = k < cells.size() ? std::string_view(cells[k]) : "";
    if (k > 0) text += delimiter;
    text += own.empty() && delimiter == ' ' ? "\"\"" : formats::as_cell(own, {&delimiter, 1});
  }
  return text;
}

std::string TableDraft::text() const {
  const std::string& old = table_.sheet.text();
  const bool has_grown = header_.size() > table_.header.cells.size();
  std::string text;
  const char* copied = old.data();
  std::size_t run = 0;
  for (const Row& row : table_.sheet.rows()) {
    if (&row < &table_.header || (row.comment && &row != &table_.header)) continue;
    const Names written(row.cells.begin(), row.cells.end());
    const bool is_run = run < table_.rows.size() && table_.rows[run] == &row;
    const Names& cells = &row == &table_.header ? header_ : is_run ? runs_[run++] : written;
    if (!has_grown && cells == written) continue;
    text.append(copied, row.text.data());
    text +=
        message(row.comment ? "# " : "", line(cells), row.remark.empty() ? "" : " ", row.remark);
    copied = row.text.data() + row.text.size();
  }
  text += copied;
  if (!text.ends_with('\n') && !text.ends_with('\r')) text += line_end_;
  for (; run < runs_.size(); ++run) text += line(runs_[run]) + line_end_;
  return text;
}

std::string TableDraft::appended_text() const {
  std::string text = line(header_) + line_end_;
  for (std::size_t run = table_.rows.size(); run < runs_.size(); ++run)
    text += line(runs_[run]) + line_end_;
  return text;
}

std::string note_on_statements(const std::string& table) {
  return message("The header of ", table,
                 " now states the inputs as its runs had them; edit it to change that.");
}

}  // namespace ifc::native
