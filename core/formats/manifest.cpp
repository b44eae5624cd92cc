#include "formats/manifest.hpp"

#include <utility>

#include "formats/positions.hpp"
#include "support/message.hpp"

namespace ifc::formats {
namespace {

void read_level(Storage& storage, LevelEntry entry, LevelBuilder& builder) {
  const auto array = [&](const std::string& reference) {
    try {
      return read_array(storage, reference);
    } catch (const Error& error) {
      fail(entry.place, ": ", error.what());
    }
  };
  if (!entry.label_file.empty()) entry.labels = to_doubles(array(entry.label_file).values);
  const Grid coords = entry.coords.empty() ? Grid() : to_coords(array(entry.coords));
  Array x = array(entry.x);
  if (!entry.run_files.empty()) {
    const auto field = [&](std::size_t run) { return array(entry.run_files[run]); };
    return builder.add_each(entry, std::move(x), entry.run_files.size(), field, coords);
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
                        ? builder.finish(manifest.centering)
                        : read_run_table(storage, manifest.run_table, manifest.options);
  dataset.centering = manifest.centering;
  dataset.states_centering = manifest.states_centering;
  return dataset;
}

}  // namespace ifc::formats
