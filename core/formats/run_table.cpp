#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/message.hpp"
#include "formats/level_builder.hpp"
#include "formats/manifest.hpp"
#include "formats/run_sheet.hpp"

namespace ifc::formats {
namespace {

/// Reads the files that the rows name.
class RunFiles {
 public:
  RunFiles(Storage& storage, const Sheet& sheet, const RunTableOptions& options, StudyRoles& roles)
      : storage_(storage),
        sheet_(sheet),
        layout_(options.layout),
        reader_(options.channels, roles) {}

  Fields read(const RunSheet::Run& run, const RunColumns& columns, std::size_t index,
              std::size_t rows) {
    const Row& row = *run.row;
    const std::string name(without_guard(row.cell(columns.file.value_or(0))));
    const std::string path = resolve(sheet_.source(), name);
    const RunSheet::Run& first = *uses_.try_emplace(path, &run).first->second;
    if (&first != &run && !shares_one_file && (first.label != run.label || first.x != run.x)) {
      fail(sheet_.place(row), " names the file ", in_quotes(name), " of line ", first.row->line,
           ", which is another run. Correct one of them");
    }
    return at_place(sheet_.place(row), [&] { return read_file(path, row, columns, index, rows); });
  }

  Fields read_file(const std::string& path, const Row& row, const RunColumns& columns,
                   std::size_t index, std::size_t rows) {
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
  std::map<std::string, const RunSheet::Run*> uses_;
};

}  // namespace

Dataset read_runs(Storage& storage, const RunSheet& table, const RunTableOptions& options,
                  StudyRoles& roles) {
  const Sheet& sheet = table.sheet;
  const RunColumns& columns = table.columns;
  Dataset dataset = table.outline();
  Rows done;
  for (const RunSheet::Run& run : table.runs) {
    if (run.state == RunState::done) done.push_back(run.row);
  }
  if (done.empty()) {
    const std::string missing = dataset.pending.empty() ? "" : dataset.pending[0].missing_file;
    fail(sheet.source(), " has no run that is done: ",
         missing.empty() ? "fill in each one's file, or have 'ifc run' make them"
                         : "there is no file " + resolve(sheet.source(), missing));
  }

  if (columns.outputs.size() > 1) dataset.channels = names_at(columns.names, columns.outputs);
  ComplexChannels complex(roles);
  std::vector<double> outputs;
  if (!columns.file) {
    // The inputs too may show which the decimal mark is.
    const Shape numeric = columns.numeric();
    const WordReader words{[&](const auto& name, auto) { return columns.is_input(name); },
                           [](const auto&, auto) { return 0.0; }};
    Array values = columns_between(read_numbers(sheet, done, numeric, {words, columns.names}),
                                   numeric.size() - columns.outputs.size(), numeric.size());
    outputs = to_doubles(complex.take_values(values, dataset.channels));
    complex.finish(dataset);
  }
  RunFiles files(storage, sheet, options, roles);
  files.shares_one_file =
      columns.file && done.size() > 2 && std::all_of(done.begin(), done.end(), [&](const Row* row) {
        return row->cell(*columns.file) == done[0]->cell(*columns.file);
      });
  RunCollector collector;
  const std::size_t count = outputs.size() / done.size();
  for (std::size_t i = 0, k = 0; i < table.runs.size(); ++i) {
    const RunSheet::Run& run = table.runs[i];
    if (run.state != RunState::done) continue;
    const auto own = std::span(outputs).subspan(k * count, count);
    const std::string place = sheet.place(*run.row);
    Fields field = columns.file ? files.read(run, columns, i, table.runs.size())
                                : Fields{1, std::vector<double>(own.begin(), own.end()), {}, place};
    collector.add(run.label, run.x, std::move(field), place);
    storage.note_read(++k, done.size());
  }
  std::move(collector).move_to(dataset, sheet.source());
  if (columns.file) files.finish(dataset);
  return dataset;
}

Dataset read_one_run(Storage& storage, const RunSheet& table, std::size_t run,
                     const std::string& path, const RunTableOptions& options, StudyRoles& roles) {
  RunFiles files(storage, table.sheet, options, roles);
  const RunSheet::Run& own = table.runs[run];
  RunCollector collector;
  collector.add(own.label, own.x,
                files.read_file(path, *own.row, table.columns, run, table.runs.size()), path);
  Dataset dataset{.fidelity_kind = table.outline().fidelity_kind};
  std::move(collector).move_to(dataset, path);
  files.finish(dataset);
  return dataset;
}

Dataset read_run_table(Storage& storage, const std::string& path, const RunTableOptions& options,
                       StudyRoles& roles) {
  return read_runs(storage, RunSheet(storage, path, options, roles.model()), options, roles);
}

}  // namespace ifc::formats
