#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "boundary.hpp"
#include "ifc/formats.hpp"
#include "ifc/model_info.hpp"
#include "support/json.hpp"

namespace ifc::abi {
namespace {

/// Tells the caller where to copy an array from.
template <class Real>
Json array_place(const std::vector<Real>& values, const std::vector<std::size_t>& shape) {
  return {{"address", reinterpret_cast<std::uintptr_t>(values.data())},
          {"value_size", sizeof(Real)},
          {"shape", shape}};
}

Json level_places(const Level& level, const Dataset& dataset) {
  const Grid& grid = level.grid;
  std::vector<std::size_t> shape{level.runs};
  if (!dataset.channels.empty()) shape.push_back(dataset.channels.size());
  shape.insert(shape.end(), grid.shape.begin(), grid.shape.end());

  Json json;
  json[std::string(name(dataset.fidelity_kind))] = level.label;
  json["x"] = array_place(level.x, {level.runs, level.input_count()});
  json["y"] = std::visit([&](const auto& y) { return array_place(y, shape); }, level.y);
  if (grid.unstructured()) {
    json["coords"] = array_place(grid.coords, {grid.nodes(), grid.dimensions()});
  }
  return json;
}

}  // namespace

/// `files` is a JSON array of {name, address, size}.
IFC_EXPORT Handle* ifc_dataset_read(const char* files, const char* entry) {
  return guarded([&] {
    std::vector<NamedFile> named;
    for (const Json& file : parse_json(files)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): JavaScript knows addresses as numbers.
      const auto* bytes = reinterpret_cast<const std::byte*>(file["address"].get<std::uintptr_t>());
      named.push_back({file["name"].get<std::string>(), {bytes, file["size"].get<std::size_t>()}});
    }
    return box(read_dataset(named, entry));
  });
}

/// These two give their warnings as a JSON array.
IFC_EXPORT const char* ifc_dataset_drop_nonfinite(Handle* dataset) {
  return guarded([&] { return reply(json_text(drop_nonfinite_runs(unbox<Dataset>(dataset)))); });
}

IFC_EXPORT const char* ifc_dataset_check(Handle* dataset) {
  return guarded([&] { return reply(json_text(check(unbox<Dataset>(dataset)))); });
}

/// JSON like a manifest, with {address, value_size, shape} in place of each file's name.
IFC_EXPORT const char* ifc_dataset_arrays(Handle* handle) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    Json json;
    json["inputs"] = dataset.inputs;
    json["channels"] = dataset.channels;
    json["centering"] = name(dataset.centering);
    json["levels"] = json_array(dataset.levels,
                                [&](const Level& level) { return level_places(level, dataset); });
    return reply(json_text(json));
  });
}

}  // namespace ifc::abi
