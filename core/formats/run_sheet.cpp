#include "formats/run_sheet.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "data/captions.hpp"
#include "formats/categories.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/row_labels.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats {
namespace {

std::optional<std::size_t> find_run_table_header(const Sheet& sheet) {
  const std::vector<Row>& rows = sheet.rows();
  std::optional<std::size_t> header;
  int best = 0;
  // A title or a comment may have the word "mesh" in it too, so the likeliest line wins.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto has = [&](const auto& test) {
      return std::any_of(rows[i].cells.begin(), rows[i].cells.end(), test);
    };
    if (has(is_number)) {
      if (header && !rows[i].comment) break;
    } else if (has(is_fidelity_heading) && rows[i].cells.size() > 1) {
      const int likelihood = (has(is_file_heading) ? 2 : 0) + (rows[i].comment ? 0 : 1);
      if (likelihood >= best) header = i;
      best = std::max(best, likelihood);
    }
  }
  return header;
}

const Row& run_table_header(const Sheet& sheet) {
  const std::optional<std::size_t> header = find_run_table_header(sheet);
  if (!header) {
    fail(sheet.source(), " is not a run table: it needs a header with a column called mesh ",
         "(larger is finer), spacing (smaller is finer) or fidelity, one called file, and one ",
         "for each input");
  }
  return sheet.rows()[*header];
}

Rows run_rows(const Sheet& sheet, const Row& header) {
  Rows rows = body_rows(sheet, static_cast<std::size_t>(&header - sheet.rows().data()) + 1);
  const auto is_unit = [](std::string_view cell) {
    return !is_number(cell) && cell.find('.') == cell.npos;
  };
  if (!rows.empty() && std::all_of(rows[0]->cells.begin(), rows[0]->cells.end(), is_unit)) {
    rows.erase(rows.begin());
  }
  if (rows.empty()) fail(sheet.source(), " has a header but no runs");
  if (rows.size() > limits::kRuns) {
    fail(sheet.source(), " has ", rows.size(), " runs, past the limit of ", limits::kRuns);
  }
  if (header.cells.size() > limits::kInputs + limits::kChannels) {
    fail(sheet.place(header), " has ", header.cells.size(), " columns, past the limit of ",
         limits::kInputs, " inputs and ", limits::kChannels, " outputs");
  }
  std::size_t needed = header.cells.size();
  while (needed > 0 &&
         (may_be_label(header.cells[needed - 1]) || is_statement(header.cells[needed - 1])))
    --needed;
  for (const Row* row : rows) {
    if (row->cells.size() <= header.cells.size() && row->written >= needed) continue;
    fail(sheet.place(*row), " has ", row->cells.size(), row->cells.size() == 1 ? " cell" : " cells",
         ", but the header has ", header.cells.size(),
         ". Quote any cell that holds the delimiter, and start a line that ",
         "is not a run with #");
  }
  return rows;
}

/// Any other status leaves it to the run's result.
std::optional<RunState> stated_state(std::string_view status) {
  // A cause may follow: "timeout after 2 h". But "fail-safe" is one word, and an error may be
  // small.
  const std::string word = keyword(status);
  const std::string first = keyword(status.substr(0, status.find_first_of(" _:,;0123456789")));
  const auto starts_with = [&](std::initializer_list<std::string_view> starts) {
    std::string_view rest = word;
    return skip_any(rest, starts);
  };
  if (starts_with({"errorfree", "errorbelow", "errorwithin"})) return {};
  if (starts_with({"failed", "failing", "failure", "crashed", "errored", "diverg", "timeout",
                   "timedout", "abort"}) ||
      is_one_of(first, {"fail", "fails", "crash", "crashes", "error", "errors"}))
    return RunState::failed;
  if (is_one_of(word, {"pending", "running", "queued", "submitted", "todo"}))
    return RunState::pending;
  return {};
}

std::string note_on_states(const std::vector<RunSheet::Run>& runs) {
  Names parts;
  for (const auto& [state, word] :
       {std::pair(RunState::pending, " pending"), std::pair(RunState::failed, " failed")}) {
    constexpr std::size_t kMaxLines = 8;
    std::string lines;
    std::size_t count = 0;
    for (const RunSheet::Run& run : runs) {
      if (run.state != state || ++count > kMaxLines + 1) continue;
      lines += count > kMaxLines ? ", ..." : message(count > 1 ? ", " : "", run.row->line);
    }
    if (count > 0)
      parts.push_back(message(count, word, count > 1 ? " (lines " : " (line ", lines, ")"));
  }
  if (parts.empty()) return "";
  return message(kTookOnlyDone, ", of ", runs.size(), ": not ", parts[0],
                 parts.size() > 1 ? " or " + parts[1] : "",
                 ". A run is done once it has a result, unless its status says otherwise. If that "
                 "column means something else, rename it notes");
}

}  // namespace

bool is_run_table(std::string text) {
  const Sheet sheet(std::move(text), "", is_fidelity_heading);
  const std::optional<std::size_t> header = find_run_table_header(sheet);
  // Prose may have the word "mesh" in it too.
  return header && !body_rows(sheet, *header + 1).empty();
}

RunSheet::RunSheet(Storage& storage, const std::string& path, const RunTableOptions& options,
                   const ModelColumns& model, std::optional<std::string> text)
    : sheet(text ? *std::move(text) : read_text(*storage.open(path), path), path,
            is_fidelity_heading),
      header(run_table_header(sheet)),
      rows(run_rows(sheet, header)),
      columns(sheet, header, rows, options, model) {
  read_inputs(options, model);
  read_captions();
  const std::vector<double> costs = columns.cost
                                        ? column_of(read_numbers(sheet, rows, {*columns.cost}), 0)
                                        : std::vector<double>(rows.size(), NAN);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    runs[i].cost = costs[i];
    read_state(storage, runs[i]);
  }
  study_.notes.insert(study_.notes.begin(), columns.notes.begin(), columns.notes.end());
  if (std::string note = note_on_states(runs); !note.empty())
    study_.notes.insert(study_.notes.begin(), std::move(note));
}

void RunSheet::read_inputs(const RunTableOptions& options, const ModelColumns& model) {
  Categories categories = columns.categories(options, model);
  const Shape numeric = columns.numeric();
  Array table = read_numbers(sheet, rows, numeric, columns.words(categories));
  const std::size_t width = 1 + columns.inputs.size();
  table = columns_between(std::move(table), 0, width);
  require_real(table, "inputs");
  const std::vector<double> numbers = to_doubles(std::move(table.values));
  for (auto run = numbers.begin(); run != numbers.end(); run += static_cast<std::ptrdiff_t>(width))
    study_.pending.push_back({*run, {run + 1, run + static_cast<std::ptrdiff_t>(width)}});
  if (options.inputs.empty()) columns.leave_out_mesh_restatements(study_.pending, model.inputs);

  study_.fidelity_kind = fidelity_heading(columns.names[numeric[0]]).value_or(FidelityKind::mesh);
  study_.inputs = names_at(columns.names, columns.inputs);
  study_.where = columns.where;
  categories.finish(study_);
  for (std::size_t i = 0; i < rows.size(); ++i) runs.push_back({study_.pending[i], rows[i]});
  study_.pending.clear();
}

void RunSheet::read_captions() {
  const Row* units =
      body_rows(sheet, static_cast<std::size_t>(&header - sheet.rows().data()) + 1)[0];
  for (const std::size_t column : columns.numeric()) {
    const bool is_field = columns.outputs == Shape{column};
    Caption caption = caption_of(columns.names[column]);
    const bool has_row = units != rows[0] && caption.unit.empty();
    if (has_row) caption.unit = unit_in(message("_[", printable(units->cell(column)), "]"));
    // These two lose their headings.
    if (is_field) caption.name = "value";
    if (column == columns.label) caption.name = name(study_.fidelity_kind);
    if (is_field || (!caption.unit.empty() && (has_row || column == columns.label)))
      study_.captions.push_back({caption.name, is_field ? caption.title : "", caption.unit});
  }
}

void RunSheet::read_state(Storage& storage, Run& run) const {
  const auto is_empty = [&](std::size_t column) { return run.row->cell(column).empty(); };
  if (const auto state = stated_state(columns.status ? run.row->cell(*columns.status) : "")) {
    run.state = *state;
  } else if (columns.file ? is_empty(*columns.file)
                          : std::all_of(columns.outputs.begin(), columns.outputs.end(), is_empty)) {
    run.state = RunState::pending;
  } else if (columns.file) {
    const std::string name(without_guard(run.row->cell(*columns.file)));
    if (!lacks_run(storage, resolve(sheet.source(), name))) return;
    run.state = RunState::pending;
    run.missing_file = printable(name);
  }
  if (run.state != RunState::done &&
      !std::isfinite(std::reduce(run.x.begin(), run.x.end(), run.label)))
    fail(sheet.place(*run.row),
         " lacks a number. Give it, or start the line with # to leave it out");
}

Dataset RunSheet::outline(bool as_planned) const {
  Dataset dataset = study_;
  for (const Run& run : runs) {
    if (run.state == RunState::failed) dataset.failed.push_back(run);
    if (run.state == RunState::done && run.cost > 0) dataset.costs.push_back({run.label, run.cost});
    if (run.state == RunState::pending || (as_planned && run.state == RunState::done))
      dataset.pending.push_back(run);
  }
  return dataset;
}

}  // namespace ifc::formats
