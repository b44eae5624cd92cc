#include <deque>
#include <set>

#include "formats/arrays.hpp"
#include "formats/npy.hpp"
#include "ifc/atomic_file.hpp"
#include "ifc/files.hpp"
#include "support/json.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

template <class Real>
void write_array(AtomicFile& file, std::span<const std::size_t> shape,
                 std::span<const Real> values) {
  if (formats::element_count(shape) != values.size()) {
    fail(values.size(), " values do not fill the shape ", formats::shape_text(shape));
  }
  file.write(formats::npy_header(shape, sizeof(Real)));
  file.write(std::as_bytes(values));
  file.finish();
}

}  // namespace

void write_npy(const std::filesystem::path& path, std::span<const std::size_t> shape,
               std::span<const double> values) {
  AtomicFile file(path);
  write_array(file, shape, values);
  file.commit();
}

void write_dataset(const Dataset& dataset, const std::filesystem::path& manifest) {
  nlohmann::ordered_json json;
  if (!dataset.inputs.empty()) json["inputs"] = dataset.inputs;
  if (!dataset.channels.empty()) json["channels"] = dataset.channels;
  if (dataset.states_centering || dataset.centering != Centering::node)
    json["centering"] = name(dataset.centering);

  const std::string stem = manifest.stem().string();
  std::deque<AtomicFile> files;
  std::set<std::string> tags;
  for (const Level& level : dataset.levels) {
    if (level.grid != Grid{level.grid.shape, level.grid.coords}) {
      fail("a manifest cannot hold cells, an extent, or axis names and units: clear them first");
    }
    std::string tag = message(level.label);
    if (!tags.insert(tag).second) tag += message("_", json["levels"].size() + 1);
    nlohmann::ordered_json entry = {{std::string(name(dataset.fidelity_kind)), level.label}};
    const auto add = [&](const char* key, const formats::Shape& shape, const auto& values) {
      const std::string file = message(stem == "dataset" ? "" : stem + "_", key, tag, ".npy");
      write_array(files.emplace_back(manifest.parent_path() / file), shape, std::span(values));
      entry[key] = file;
    };
    formats::Shape shape = {level.runs};
    if (!dataset.channels.empty()) shape.push_back(dataset.channels.size());
    shape.insert(shape.end(), level.grid.shape.begin(), level.grid.shape.end());
    add("x", {level.runs, level.input_count()}, level.x);
    std::visit([&](const auto& values) { add("y", shape, values); }, level.y);
    if (level.grid.unstructured()) {
      add("coords", {level.grid.nodes(), level.grid.dimensions()}, level.grid.coords);
    }
    json["levels"].push_back(entry);
  }
  files.emplace_back(manifest).write(json.dump(2) + "\n");
  files.back().finish();
  for (AtomicFile& file : files) file.commit();
}

}  // namespace ifc
