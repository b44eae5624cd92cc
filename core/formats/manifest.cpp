#include "formats/manifest.hpp"

#include <utility>

#include "base/message.hpp"
#include "ifc/model_info.hpp"

namespace ifc::formats {
namespace {

void read_level(Storage& storage, LevelEntry entry, LevelBuilder& builder) {
  const auto array = [&](const std::string& reference) {
    return at_place(entry.place, [&] { return read_array(storage, reference); });
  };
  if (!entry.label_file.empty()) entry.labels = to_doubles(array(entry.label_file).values);
  if (!entry.cells.empty()) entry.layout.cell_table = array(entry.cells);
  const Grid coords = entry.coords.empty()
                          ? Grid()
                          : at_place(entry.place, [&] { return read_mesh(storage, entry.coords); });
  Array x = array(entry.x);
  if (!entry.run_files.empty()) {
    return builder.add_each(entry, std::move(x), storage, entry.run_files, coords);
  }
  if (!entry.layout.columns.empty()) {
    fail(entry.place, R"(: "columns" describes files of single runs, so "y" must be a list)");
  }
  builder.add_stacked(entry, std::move(x), array(entry.y), coords);
}

}  // namespace

Dataset read_manifest(Storage& storage, const std::string& path) {
  const Manifest manifest = parse_manifest(read_text(*storage.open(path), path), path);
  LevelBuilder builder(manifest.options.inputs, manifest.options.channels);
  for (const LevelEntry& entry : manifest.levels) read_level(storage, entry, builder);
  Dataset dataset = manifest.run_table.empty()
                        ? builder.finish()
                        : read_run_table(storage, manifest.run_table, manifest.options);
  dataset.bounds = manifest.bounds;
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
