#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/message.hpp"
#include "formats/level_builder.hpp"
#include "formats/manifest.hpp"
#include "formats/numbers.hpp"
#include "formats/row_labels.hpp"
#include "formats/run_columns.hpp"
#include "formats/sheet.hpp"
#include "ifc/dataset.hpp"
#include "ifc/limits.hpp"

namespace ifc::formats {
namespace {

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

  Fields read(const Row& row, const RunColumns& columns, std::span<const double> run,
              std::size_t index, std::size_t rows) {
    const std::string name(row.cell(columns.file.value_or(0)));
    if (name.empty()) fail(sheet_.place(row), " names no file. Start it with # to leave it out");
    const std::string path = resolve(sheet_.source(), name);
    const auto [first, added] = uses_.try_emplace(path, row.line, run);
    const auto [line, earlier] = first->second;
    if (!added && !shares_one_file && !std::equal(run.begin(), run.end(), earlier.begin())) {
      fail(sheet_.place(row), " names the file ", in_quotes(name), " of line ", line,
           ", which is another run. Correct one of them");
    }
    return at_place(sheet_.place(row), [&] {
      const std::string coords_name(columns.coords ? row.cell(*columns.coords) : "");
      const auto [coords, unread] = coords_.try_emplace(coords_name);
      if (unread && !coords_name.empty()) {
        coords->second = read_mesh(storage_, resolve(sheet_.source(), coords_name));
      }
      if (!columns.times)
        return reader_.read_run(storage_, path, layout_, coords->second,
                                stated_times(layout_, index, rows));
      FieldLayout own = layout_;
      own.times =
          read_array(storage_, resolve(sheet_.source(), std::string(row.cell(*columns.times))));
      return reader_.read_run(storage_, path, own, coords->second, stated_times(own, 0, 1));
    });
  }

  void finish(Dataset& dataset) const {
    reader_.finish(dataset);
    if (shares_one_file)
      dataset.notes.emplace_back("every run names the same file, so no input has any effect");
  }

  /// That is no slip of one row.
  bool shares_one_file = false;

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
  const RunColumns columns(sheet, sheet.rows()[header], rows, options, roles.model());

  const Shape numeric = columns.numeric();
  Array table = read_numbers(sheet, rows, numeric);
  const std::size_t width = 1 + columns.inputs.size();
  Array settings = columns_between(table, 0, width);
  require_real(settings, "inputs");
  const std::vector<double> numbers = to_doubles(std::move(settings.values));

  Dataset dataset;
  dataset.fidelity_kind = fidelity_heading(columns.names[numeric[0]]).value_or(FidelityKind::mesh);
  dataset.inputs = names_at(columns.names, columns.inputs);
  dataset.notes = columns.notes;
  if (columns.outputs.size() > 1) dataset.channels = names_at(columns.names, columns.outputs);
  ComplexChannels complex(roles);
  std::vector<double> outputs;
  if (!columns.file) {
    table = columns_between(std::move(table), width, numeric.size());
    outputs = to_doubles(complex.take_values(table, dataset.channels));
    complex.finish(dataset);
  }
  RunFiles files(storage, sheet, options, roles);
  files.shares_one_file =
      columns.file && rows.size() > 2 && std::all_of(rows.begin(), rows.end(), [&](const Row* row) {
        return row->cell(*columns.file) == rows[0]->cell(*columns.file);
      });
  RunCollector collector;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto run = std::span(numbers).subspan(i * width, width);
    const std::size_t count = outputs.size() / rows.size();
    const auto own = std::span(outputs).subspan(i * count, count);
    const std::string place = sheet.place(*rows[i]);
    Fields field = columns.file ? files.read(*rows[i], columns, run, i, rows.size())
                                : Fields{1, std::vector<double>(own.begin(), own.end()), {}, place};
    collector.add(run[0], run.subspan(1), std::move(field), place);
    storage.note_read(i + 1, rows.size());
  }
  std::move(collector).move_to(dataset, path);

  if (columns.cost) {
    const std::vector<double> costs = column_of(read_numbers(sheet, rows, {*columns.cost}), 0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (costs[i] > 0) dataset.costs.push_back({numbers[i * width], costs[i]});
    }
  }
  if (columns.file) files.finish(dataset);
  if (options.inputs.empty()) leave_out_mesh_restatements(dataset, roles.model().inputs);
  return dataset;
}

}  // namespace ifc::formats
