#include "formats/manifest.hpp"

#include <set>
#include <utility>

#include "base/message.hpp"
#include "formats/categories.hpp"
#include "formats/level_builder.hpp"
#include "formats/manifest_json.hpp"
#include "formats/names.hpp"
#include "formats/ranges.hpp"
#include "formats/row_labels.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

Manifest open_manifest(Storage& storage, const std::string& path) {
  Manifest manifest = parse_manifest(read_text(*storage.open(path), path), path);
  if (!manifest.times_file.empty() && !manifest.run_table.empty())
    manifest.options.layout.times =
        at_place(path, [&] { return read_array(storage, manifest.times_file); });
  return manifest;
}

/// Reads the levels' tables of inputs or of outputs, and gathers the columns that label their rows.
class LabelledTables {
 public:
  LabelledTables(const Names& listed, const Names& trained, StudyRoles& roles,
                 WordReader words = {})
      : stated_(listed.empty() ? trained : listed), roles_(roles), words_(std::move(words)) {}

  Array read(Storage& storage, const std::string& reference, const std::string& place) {
    Array table =
        at_place(place, [&] { return read_array(storage, reference, stated_, &roles_, words_); });
    left_out_.insert(table.left_out.begin(), table.left_out.end());
    return table;
  }

  void add_note(Dataset& dataset, std::string_view key) const {
    if (!left_out_.empty())
      dataset.notes.push_back(note_on_labels({left_out_.begin(), left_out_.end()}, key));
  }

 private:
  const Names& stated_;
  StudyRoles& roles_;
  WordReader words_;
  std::set<std::string> left_out_;
};

void read_level(Storage& storage, LevelEntry entry, LabelledTables& inputs, LabelledTables& outputs,
                LevelBuilder& builder) {
  const auto array = [&](const std::string& reference) {
    return at_place(entry.place, [&] { return read_array(storage, reference); });
  };
  if (!entry.label_file.empty()) {
    Array labels = array(entry.label_file);
    require_real(labels, "labels");
    entry.labels = to_doubles(std::move(labels.values));
  }
  if (!entry.times_file.empty()) entry.layout.times = array(entry.times_file);
  if (!entry.cells.empty()) entry.layout.cell_table = array(entry.cells);
  const Grid coords = entry.coords.empty()
                          ? Grid()
                          : at_place(entry.place, [&] { return read_mesh(storage, entry.coords); });
  Array x = inputs.read(storage, entry.x, entry.place);
  if (!entry.run_files.empty()) {
    return builder.add_each(entry, std::move(x), storage, entry.run_files, coords);
  }
  if (!entry.layout.columns.empty()) {
    fail(entry.place, R"(: "columns" describes files of single runs, so "y" must be a list)");
  }
  const std::optional<NpyRows> rows = at_place(entry.place, [&] {
    return entry.layout.times && !entry.y_in_columns ? NpyRows::open(storage, entry.y, 2)
                                                     : std::nullopt;
  });
  Array y =
      rows ? Array{rows->shape, {}, {}, entry.y} : outputs.read(storage, entry.y, entry.place);
  builder.add_stacked(entry, std::move(x), std::move(y), coords, rows);
}

}  // namespace

std::optional<RunTableSource> find_run_table(Storage& storage, const std::string& path) {
  if (!has_extension(path, ".json")) return RunTableSource{path};
  Manifest manifest = open_manifest(storage, path);
  if (manifest.run_table.empty()) return {};
  return RunTableSource{manifest.run_table, std::move(manifest.options)};
}

Dataset read_manifest(Storage& storage, const std::string& path, StudyRoles& roles) {
  const Manifest manifest = open_manifest(storage, path);
  std::vector<InputInfo> ranges = manifest.options.ranges;
  add_unstated(ranges, roles.model().categories);
  Categories categories(ranges, manifest.options.inputs);
  LevelBuilder builder(manifest.options.inputs, manifest.options.channels, roles);
  LabelledTables inputs(manifest.options.inputs, roles.model().inputs, roles, categories.reader());
  LabelledTables outputs(manifest.options.channels, roles.model().channels, roles);
  for (std::size_t i = 0; i < manifest.levels.size(); ++i) {
    read_level(storage, manifest.levels[i], inputs, outputs, builder);
    storage.note_read(i + 1, manifest.levels.size());
  }
  Dataset dataset = manifest.run_table.empty()
                        ? builder.finish()
                        : read_run_table(storage, manifest.run_table, manifest.options, roles);
  if (manifest.run_table.empty()) {
    categories.finish(dataset);
    dataset.where = manifest.options.where;
  }
  inputs.add_note(dataset, "\"inputs\"");
  outputs.add_note(dataset, "\"channels\"");
  dataset.bounds = manifest.bounds;
  dataset.trust = manifest.trust;
  dataset.captions.insert(dataset.captions.end(), manifest.captions.begin(),
                          manifest.captions.end());
  if (!manifest.time_unit.empty()) dataset.time_unit = manifest.time_unit;
  if (!manifest.centering) return dataset;
  if (dataset.states_centering && dataset.centering != *manifest.centering) {
    fail(path, " has the \"centering\" ", name(*manifest.centering),
         ", but its files have their values at ", name(dataset.centering), "s: remove that key");
  }
  dataset.centering = *manifest.centering;
  dataset.states_centering = true;
  return dataset;
}

}  // namespace ifc::formats
