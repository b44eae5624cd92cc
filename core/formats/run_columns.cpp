#include "formats/run_columns.hpp"
#include "data/constraint_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/ranges.hpp"
#include "formats/row_labels.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

constexpr const char* kHowToKeep = "; to keep it, list it among the \"inputs\" of a manifest";

/// These differ a little between the runs of one level, when each is meshed anew.
bool names_size_or_cost(std::string_view name) {
  const std::string word = keyword(name);
  constexpr std::array kParts{"cell", "node",    "elem",     "dof", "vertices",
                              "cpu",  "runtime", "walltime", "cost"};
  return std::any_of(kParts.begin(), kParts.end(),
                     [&](const char* part) { return word.find(part) != word.npos; });
}

/// Whether no two labels share a value of this input, and it rises or falls with them.
bool restates_labels(const std::vector<UnfinishedRun>& runs, std::size_t input,
                     std::string_view name) {
  struct Range {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::size_t runs = 0;
  };
  std::map<double, Range> ranges;
  for (const UnfinishedRun& run : runs) {
    if (std::isnan(run.label)) continue;
    Range& range = ranges[run.label];
    ++range.runs;
    range.low = std::min(range.low, run.x[input]);
    range.high = std::max(range.high, run.x[input]);
  }
  bool rises = true, falls = true, is_fixed = true;
  std::size_t max_runs = 0;
  const Range* last = nullptr;
  for (const auto& [label, range] : ranges) {
    rises = rises && (last == nullptr || range.low > last->high);
    falls = falls && (last == nullptr || range.high < last->low);
    is_fixed = is_fixed && range.low == range.high;
    max_runs = std::max(max_runs, range.runs);
    last = &range;
  }
  const bool is_named = names_size_or_cost(name);
  return rises != falls &&
         ((is_fixed && max_runs > 2) || (is_named && max_runs + ranges.size() > 4));
}

}  // namespace

std::optional<FidelityKind> fidelity_heading(std::string_view name) {
  const std::string word = keyword(name);
  if (word == "mesh") return FidelityKind::mesh;
  if (word == "spacing") return FidelityKind::spacing;
  if (word == "fidelity") return FidelityKind::fidelity;
  return std::nullopt;
}

bool is_fidelity_heading(std::string_view name) { return fidelity_heading(name).has_value(); }

bool is_file_heading(std::string_view name) {
  return is_one_of(keyword(name), {"file", "filename", "fieldfile"});
}

std::optional<std::string> stated_after(std::string_view start, std::string_view heading) {
  start = trimmed(start);
  if (lowercase(heading.substr(0, start.size())) != start) return {};
  // A column of data may be called "Range: km".
  const std::string_view text = trimmed(heading.substr(start.size()));
  if (text.find_first_of("=<>") == text.npos && text != kAnywhere) return {};
  return std::string(text);
}

bool is_statement(std::string_view heading) {
  return stated_after(kRangeHeading, heading) || stated_after(kWhereHeading, heading);
}

RunColumns::RunColumns(const Sheet& sheet, const Row& header, const Rows& rows,
                       const RunTableOptions& options, const ModelColumns& model)
    : ranges(options.ranges), where(options.where), place_(sheet.place(header)) {
  for (const std::string_view cell : header.cells) {
    names.push_back(printable(without_guard(cell)));
    if (!cell.empty() && std::count(names.begin(), names.end(), names.back()) > 1) {
      fail(place_, ": two columns are called ", in_quotes(cell), ". Rename one");
    }
  }
  Names wanted = options.inputs;
  wanted.insert(wanted.end(), options.outputs.begin(), options.outputs.end());
  inputs = listed_columns(wanted);
  outputs.assign(inputs.begin() + std::ssize(options.inputs), inputs.end());
  inputs.resize(options.inputs.size());
  if (options.inputs.empty()) inputs = named_columns(model.inputs, names, place_);
  if (outputs.empty() && std::none_of(names.begin(), names.end(), is_file_heading))
    outputs = named_columns(whole_channels(model.channels, names), names, place_);

  Shape open;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!contains(inputs, column) && !contains(outputs, column) && !take_role(column))
      open.push_back(column);
  }
  refuse_totals(sheet, rows, names[0]);
  if (!label) fail(place_, ": no column is left for the mesh, spacing or fidelity");
  if (options.inputs.empty())
    choose_inputs(sheet, rows, open, model.inputs, categories(options, model));
  if (file.has_value() == !outputs.empty()) {
    fail(place_, ": a run table needs either a column called file, with each run's field file, ",
         "or scalar outputs: a column called output, or the \"outputs\" of a manifest");
  }
  if (inputs.empty()) fail(place_, ": the table has no column of inputs");
  if (cost)
    notes.push_back(
        message(in_quotes(names[*cost]), " is what a run took, and no input", kHowToKeep));
}

Shape RunColumns::numeric() const {
  Shape columns = {label.value_or(0)};
  columns.insert(columns.end(), inputs.begin(), inputs.end());
  columns.insert(columns.end(), outputs.begin(), outputs.end());
  return columns;
}

bool RunColumns::is_input(const std::string& name) const {
  return std::any_of(inputs.begin(), inputs.end(),
                     [&](std::size_t own) { return names[own] == name; });
}

Categories RunColumns::categories(const RunTableOptions& options, const ModelColumns& model) const {
  std::vector<InputInfo> all = ranges;
  add_unstated(all, model.categories);
  return Categories(std::move(all), options.inputs);
}

WordColumns RunColumns::words(Categories& categories) const {
  WordColumns result{categories.reader(), Names(names.size())};
  for (const std::size_t column : inputs) result.names[column] = names[column];
  return result;
}

void RunColumns::take_statement(const std::string& heading) {
  if (const auto text = stated_after(kWhereHeading, heading)) where.push_back(*text);
  if (const auto text = stated_after(kRangeHeading, heading))
    add_unstated(ranges, {at_place(place_, [&] { return parse_range(*text); })});
}

Shape RunColumns::listed_columns(const Names& wanted) const {
  Shape columns;
  for (const std::optional<std::size_t> column : find_names(wanted, names, place_)) {
    if (!column) {
      fail(place_, ": there is no column ", in_quotes(wanted[columns.size()]), ", only ",
           listed(names));
    }
    columns.push_back(*column);
  }
  return columns;
}

bool RunColumns::take_role(std::size_t column) {
  const std::string word = keyword(names[column]);
  if (is_statement(names[column])) return take_statement(names[column]), true;
  if (word == "status" && !status) status = column;
  if (word == "output") {
    outputs.push_back(column);
    return true;
  }
  std::optional<std::size_t>* role = nullptr;
  if (fidelity_heading(word)) role = &label;
  if (is_file_heading(word)) role = &file;
  if (is_one_of(word, {"coords", "coordsfile"})) role = &coords;
  if (word == "timesfile") role = &times;
  if (word == "cost") role = &cost;
  if (role == nullptr) return false;
  if (*role) {
    fail(place_, ": the columns ", in_quotes(names[**role]), " and ", in_quotes(names[column]),
         " have the same role. Keep one, or list the \"inputs\" in a manifest");
  }
  *role = column;
  return true;
}

void RunColumns::choose_inputs(const Sheet& sheet, const Rows& rows, const Shape& open,
                               const Names& trained, Categories categories) {
  const Shape ranged = named_columns(names_of(ranges), names, place_);
  const WordColumns any_words{categories.reader(), names};
  const bool has_all_trained = !trained.empty() && inputs.size() == trained.size();
  Shape left_out;
  for (const std::size_t column : open) {
    const auto has_number = [&](const Row* row) { return is_number(row->cell(column)); };
    const bool is_stated = contains(ranged, column);
    if (!is_stated && (holds_label_words(rows, column, names[column]) ||
                       (has_all_trained && !std::all_of(rows.begin(), rows.end(), has_number)))) {
      left_out.push_back(column);
    } else if (is_stated || std::any_of(rows.begin(), rows.end(), has_number) ||
               any_words.holds(rows, column)) {
      inputs.push_back(column);
    } else {
      fail(place_, ": the column ", in_quotes(names[column]),
           " holds no numbers, and no words that ",
           "recur as categories do. Call it file if it names the fields, or notes to have it ",
           "ignored; or in a manifest list the \"inputs\", or give its categories among the "
           "\"ranges\"");
    }
  }
  std::sort(inputs.begin(), inputs.end());

  Array table = read_numbers(sheet, rows, numeric(), words(categories));
  const std::vector<double> levels = column_of(table, 0);
  table = columns_between(std::move(table), 1, 1 + inputs.size());
  table.columns = names_at(names, inputs);
  Names stated = trained;
  for (const std::size_t column : inputs) {
    const bool is_stated = contains(ranged, column) || any_words.holds(rows, column);
    if (is_stated && !find_names({names[column]}, stated, place_)[0])
      stated.push_back(names[column]);
  }
  const RunLabels labels = find_run_labels(table, levels, stated);
  for (const std::size_t place : labels.columns) left_out.push_back(inputs[place]);
  std::sort(left_out.begin(), left_out.end());
  std::erase_if(inputs, [&](std::size_t column) { return contains(left_out, column); });
  if (!left_out.empty()) notes.push_back(note_on_labels(names_at(names, left_out), "\"inputs\""));
  if (!labels.doubtful.empty()) {
    notes.push_back(message("took ", listed(names_at(table.columns, labels.doubtful)),
                            " for input and not for numbering; to leave a column out, call it "
                            "notes, or list the other \"inputs\" in a manifest"));
  }

  for (const std::size_t column : inputs) {
    if (names[column].empty()) fail(place_, ": column ", column + 1, " has no name");
  }
  if (cost && !has_all_trained && is_cost_an_input(sheet, rows, words(categories))) {
    inputs.insert(std::upper_bound(inputs.begin(), inputs.end(), *cost), *cost);
    notes.push_back(message("took ", in_quotes(names[*cost]),
                            " for an input, and not for what a run ",
                            "took; to undo that, list the other \"inputs\" in a manifest"));
    cost.reset();
  }
}

/// What a run took is positive, and differs between the meshes of one setting. An input does not.
bool RunColumns::is_cost_an_input(const Sheet& sheet, const Rows& rows,
                                  const WordColumns& words) const {
  Shape columns = {label.value_or(0), cost.value_or(0)};
  columns.insert(columns.end(), inputs.begin(), inputs.end());
  const std::vector<double> numbers = to_doubles(read_numbers(sheet, rows, columns, words).values);
  if (!std::all_of(numbers.begin(), numbers.end(),
                   [](double value) { return std::isfinite(value); }))
    return false;
  // For each setting of the inputs, the costs at each label.
  std::map<std::vector<double>, std::map<double, std::set<double>>> settings;
  std::set<double> costs;
  for (auto row = numbers.begin(); row != numbers.end(); row += std::ssize(columns)) {
    settings[{row + 2, row + std::ssize(columns)}][row[0]].insert(row[1]);
    costs.insert(row[1]);
  }
  std::size_t shared = 0, nested = 0;
  for (const auto& [setting, levels] : settings) {
    if (levels.size() < 2) continue;
    const std::set<double>& first = levels.begin()->second;
    const std::set<double>& last = levels.rbegin()->second;
    ++nested;
    shared +=
        std::find_first_of(first.begin(), first.end(), last.begin(), last.end()) != first.end() ? 1
                                                                                                : 0;
  }
  return inputs.empty() ||
         (costs.size() > 1 && (*costs.begin() < 0 || (nested > 1 && shared == nested)));
}

void RunColumns::leave_out_mesh_restatements(std::vector<UnfinishedRun>& runs,
                                             const Names& stated) {
  const Shape kept = named_columns(stated, names, place_);
  const Shape ranged = named_columns(names_of(ranges), names, place_);
  for (std::size_t input = inputs.size(); input-- > 0 && inputs.size() > 1;) {
    const std::size_t column = inputs[input];
    if (contains(kept, column) || contains(ranged, column) ||
        !restates_labels(runs, input, names[column]))
      continue;
    notes.push_back(message("left out the column ", in_quotes(names[column]),
                            ", which only restates the ", keyword(names[label.value_or(0)]),
                            kHowToKeep));
    for (UnfinishedRun& run : runs) run.x.erase(run.x.begin() + static_cast<std::ptrdiff_t>(input));
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(input));
  }
}

}  // namespace ifc::formats
