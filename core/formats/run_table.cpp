#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "base/message.hpp"
#include "formats/level_builder.hpp"
#include "formats/manifest.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/sheet.hpp"
#include "ifc/dataset.hpp"
#include "ifc/limits.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

/// These differ a little between the runs of one level, when each is meshed anew.
bool names_size_or_cost(std::string_view name) {
  const std::string word = keyword(name);
  constexpr std::array kParts{"cell", "node",    "elem",     "dof", "vertices",
                              "cpu",  "runtime", "walltime", "cost"};
  return std::any_of(kParts.begin(), kParts.end(),
                     [&](const char* part) { return word.find(part) != word.npos; });
}

/// Whether no two labels share a value of this input, and it rises or falls with them.
bool restates_labels(const Dataset& dataset, std::size_t input) {
  struct Range {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::size_t runs = 0;
  };
  std::map<double, Range> ranges;
  for (const Level& level : dataset.levels) {
    Range& range = ranges[level.label];
    range.runs += level.runs;
    for (std::size_t i = input; i < level.x.size(); i += dataset.inputs.size()) {
      range.low = std::min(range.low, level.x[i]);
      range.high = std::max(range.high, level.x[i]);
    }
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
  const bool is_named = names_size_or_cost(dataset.inputs[input]);
  return rises != falls &&
         ((is_fixed && max_runs > 2) || (is_named && max_runs + ranges.size() > 4));
}

/// Takes out, with a note, the inputs that only say again how fine a run is, such as a cell count.
void leave_out_mesh_restatements(Dataset& dataset) {
  for (std::size_t input = dataset.inputs.size(); input-- > 0 && dataset.inputs.size() > 1;) {
    if (!restates_labels(dataset, input)) continue;
    dataset.notes.push_back(message("left out the column ", in_quotes(dataset.inputs[input]),
                                    ", which only restates the ", name(dataset.fidelity_kind)));
    for (Level& level : dataset.levels) {
      std::size_t place = 0;
      std::erase_if(level.x, [&](double) { return place++ % dataset.inputs.size() == input; });
    }
    dataset.inputs.erase(dataset.inputs.begin() + static_cast<std::ptrdiff_t>(input));
  }
}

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

std::size_t find_run_table_header(const Sheet& sheet) {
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
  if (!header) {
    fail(sheet.source(), " is not a run table: it needs a header with a column called mesh ",
         "(larger is finer), spacing (smaller is finer) or fidelity, one called file, and one ",
         "for each input");
  }
  return *header;
}

/// What each column of a run table is for.
class RunColumns {
 public:
  RunColumns(const Sheet& sheet, const Row& header, const Rows& rows,
             const RunTableOptions& options)
      : place_(sheet.place(header)) {
    for (const std::string_view cell : header.cells) {
      names.push_back(printable(cell));
      if (!cell.empty() && std::count(names.begin(), names.end(), names.back()) > 1) {
        fail(place_, ": two columns are called ", in_quotes(cell), ". Rename one");
      }
    }
    take_listed(options);
    for (std::size_t column = 0; column < names.size(); ++column) {
      const auto is_in = [&](const Shape& list) {
        return std::find(list.begin(), list.end(), column) != list.end();
      };
      if (is_in(inputs) || is_in(outputs) || take_role(column)) continue;
      if (!options.inputs.empty() || is_label(sheet, rows, column, names[column])) continue;
      check_input(rows, column);
      inputs.push_back(column);
    }
    if (!label) fail(place_, ": no column is left for the mesh, spacing or fidelity");
    if (file.has_value() == !outputs.empty()) {
      fail(place_, ": a run table needs either a column called file, with each run's field file, ",
           "or scalar outputs: a column called output, or the \"outputs\" of a manifest");
    }
    if (inputs.empty()) fail(place_, ": the table has no column of inputs");
  }

  std::vector<std::string> names;
  Shape inputs;
  Shape outputs;
  std::optional<std::size_t> label;
  std::optional<std::size_t> file;
  std::optional<std::size_t> coords;
  std::optional<std::size_t> cost;

 private:
  void take_listed(const RunTableOptions& options) {
    Names wanted = options.inputs;
    wanted.insert(wanted.end(), options.outputs.begin(), options.outputs.end());
    const auto places = find_names(wanted, names, place_);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::optional<std::size_t> column = places[i];
      if (!column) {
        fail(place_, ": there is no column ", in_quotes(wanted[i]), ", only ", listed(names));
      }
      (i < options.inputs.size() ? inputs : outputs).push_back(*column);
    }
  }

  bool take_role(std::size_t column) {
    const std::string word = keyword(names[column]);
    if (word == "output") {
      outputs.push_back(column);
      return true;
    }
    std::optional<std::size_t>* role = nullptr;
    if (fidelity_heading(word)) role = &label;
    if (is_file_heading(word)) role = &file;
    if (is_one_of(word, {"coords", "coordsfile"})) role = &coords;
    if (word == "cost") role = &cost;
    if (role == nullptr) return false;
    if (*role) {
      fail(place_, ": the columns ", in_quotes(names[**role]), " and ", in_quotes(names[column]),
           " have the same role. Keep one, or list the \"inputs\" in a manifest");
    }
    *role = column;
    return true;
  }

  void check_input(const Rows& rows, std::size_t column) const {
    const auto has_number = [&](const Row* row) { return is_number(row->cell(column)); };
    if (names[column].empty()) fail(place_, ": column ", column + 1, " has no name");
    if (std::none_of(rows.begin(), rows.end(), has_number)) {
      fail(place_, ": the column ", in_quotes(names[column]), " holds no numbers, so it cannot be ",
           "an input. Call it file if it names the fields, or notes to have it ignored, or list ",
           "the \"inputs\" in a manifest");
    }
    if (rows.size() >= 5 && counts_rows(rows, column)) {
      fail(place_, ": the column ", in_quotes(names[column]), " counts the rows. Call it run to ",
           "have it ignored, or list it among the \"inputs\" of a manifest");
    }
  }

  std::string place_;
};

Rows run_rows(const Sheet& sheet, std::size_t header_index) {
  const Row& header = sheet.rows()[header_index];
  Rows rows = body_rows(sheet, header_index + 1);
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
  while (needed > 0 && may_be_label(header.cells[needed - 1])) --needed;
  for (const Row* row : rows) {
    if (row->cells.size() <= header.cells.size() && row->written >= needed) continue;
    fail(sheet.place(*row), " has ", row->cells.size(), row->cells.size() == 1 ? " cell" : " cells",
         ", but the header has ", header.cells.size(),
         ". Quote any cell that holds the delimiter, and start a line that ",
         "is not a run with #");
  }
  return rows;
}

/// Reads the files that the rows name.
class RunFiles {
 public:
  RunFiles(Storage& storage, const Sheet& sheet, const RunTableOptions& options, StudyRoles& roles)
      : storage_(storage),
        sheet_(sheet),
        layout_(options.layout),
        reader_(options.channels, roles) {}

  Fields read(const Row& row, const RunColumns& columns, std::span<const double> run) {
    const std::string name(row.cell(columns.file.value_or(0)));
    if (name.empty()) fail(sheet_.place(row), " names no file. Start it with # to leave it out");
    const std::string path = resolve(sheet_.source(), name);
    const auto [first, added] = uses_.try_emplace(path, row.line, run);
    const auto [line, earlier] = first->second;
    if (!added && !std::equal(run.begin(), run.end(), earlier.begin())) {
      fail(sheet_.place(row), " names the file ", in_quotes(name), " of line ", line,
           ", which is another run. Correct one of them");
    }
    return at_place(sheet_.place(row), [&] {
      const std::string coords_name(columns.coords ? row.cell(*columns.coords) : "");
      const auto [coords, unread] = coords_.try_emplace(coords_name);
      if (unread && !coords_name.empty()) {
        coords->second = read_mesh(storage_, resolve(sheet_.source(), coords_name));
      }
      return reader_.read_run(storage_, path, layout_, coords->second);
    });
  }

  void finish(Dataset& dataset) const { reader_.finish(dataset); }

 private:
  Storage& storage_;
  const Sheet& sheet_;
  const FieldLayout& layout_;
  FieldReader reader_;
  std::map<std::string, Grid> coords_;
  std::map<std::string, std::pair<std::size_t, std::span<const double>>> uses_;
};

}  // namespace

Dataset read_run_table(Storage& storage, const std::string& path, const RunTableOptions& options,
                       StudyRoles& roles) {
  const Sheet sheet(read_text(*storage.open(path), path), path, is_fidelity_heading);
  const std::size_t header = find_run_table_header(sheet);
  const Rows rows = run_rows(sheet, header);
  const RunColumns columns(sheet, sheet.rows()[header], rows, options);

  Shape numeric = {columns.label.value_or(0)};
  numeric.insert(numeric.end(), columns.inputs.begin(), columns.inputs.end());
  numeric.insert(numeric.end(), columns.outputs.begin(), columns.outputs.end());
  const std::vector<double> numbers = read_numbers(sheet, rows, numeric);

  Dataset dataset;
  dataset.fidelity_kind = fidelity_heading(columns.names[numeric[0]]).value_or(FidelityKind::mesh);
  dataset.inputs = names_at(columns.names, columns.inputs);
  RunFiles files(storage, sheet, options, roles);
  RunCollector collector;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto run = std::span(numbers).subspan(i * numeric.size(), numeric.size());
    const auto outputs = run.last(columns.outputs.size());
    const std::string place = sheet.place(*rows[i]);
    Fields field = columns.file
                       ? files.read(*rows[i], columns, run)
                       : Fields{1, std::vector<double>(outputs.begin(), outputs.end()), {}, place};
    collector.add(run[0], run.subspan(1, columns.inputs.size()), std::move(field), place);
  }
  std::move(collector).move_to(dataset, path);

  if (columns.cost) {
    const std::vector<double> costs = read_numbers(sheet, rows, {*columns.cost});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (costs[i] > 0) dataset.costs.push_back({numbers[i * numeric.size()], costs[i]});
    }
    dataset.notes.push_back(
        message(in_quotes(columns.names[*columns.cost]), " is what a run took, and no input"));
  }
  if (columns.file) files.finish(dataset);
  if (options.inputs.empty()) leave_out_mesh_restatements(dataset);
  if (columns.outputs.size() > 1) dataset.channels = names_at(columns.names, columns.outputs);
  return dataset;
}

}  // namespace ifc::formats
