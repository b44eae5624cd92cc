#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "boundary.hpp"
#include "formats/arrays.hpp"
#include "ifc/formats.hpp"

namespace ifc::abi {

// Arrays and files cross in WebAssembly's memory, and JSON says where they lie.
struct ArrayPlace {
  std::uintptr_t address = 0;
  std::size_t value_size = 0;
  std::vector<std::size_t> shape;
};

struct LevelPlaces {
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<double> labels;
  ArrayPlace x;
  ArrayPlace y;
  std::optional<ArrayPlace> coords;
};

struct DatasetPlaces {
  std::vector<LevelPlaces> levels;
  std::optional<Centering> centering;
  std::vector<std::string> inputs;
  std::vector<std::string> channels;
};

struct FilePlace {
  std::string name;
  std::uintptr_t address = 0;
  std::size_t size = 0;
};

IFC_RECORD(ArrayPlace, address, value_size, shape)
IFC_RECORD(LevelPlaces, fidelity_kind, labels, x, y, coords)
IFC_RECORD(DatasetPlaces, levels, centering, inputs, channels)
IFC_RECORD(FilePlace, name, address, size)

namespace {

template <class Value>
std::span<const Value> values_at(std::uintptr_t address, std::size_t count) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): JavaScript knows addresses as numbers.
  return {reinterpret_cast<const Value*>(address), count};
}

ArrayView view_of(const ArrayPlace& place) {
  const std::size_t count = formats::element_count(place.shape);
  if (place.value_size == sizeof(float))
    return {values_at<float>(place.address, count), place.shape};
  return {values_at<double>(place.address, count), place.shape};
}

template <class Real>
ArrayPlace place_of(const std::vector<Real>& values, const std::vector<std::size_t>& shape) {
  return {reinterpret_cast<std::uintptr_t>(values.data()), sizeof(Real), shape};
}

LevelPlaces level_places(const Level& level, const Dataset& dataset) {
  const Grid& grid = level.grid;
  std::vector<std::size_t> shape{level.runs};
  if (!dataset.channels.empty()) shape.push_back(dataset.channels.size());
  shape.insert(shape.end(), grid.shape.begin(), grid.shape.end());

  LevelPlaces places{dataset.fidelity_kind,
                     {level.label},
                     place_of(level.x, {level.runs, level.input_count()}),
                     std::visit([&](const auto& y) { return place_of(y, shape); }, level.y)};
  if (grid.unstructured()) places.coords = place_of(grid.coords, {grid.nodes(), grid.dimensions()});
  return places;
}

}  // namespace

/// `files` is a JSON array of FilePlace.
IFC_EXPORT Handle* ifc_dataset_read(const char* files, const char* entry) {
  return guarded([&] {
    std::vector<NamedFile> named;
    for (const FilePlace& file : parsed<std::vector<FilePlace>>(files)) {
      named.push_back({file.name, values_at<std::byte>(file.address, file.size)});
    }
    return box(read_dataset(named, entry));
  });
}

/// `arrays` is a DatasetPlaces.
IFC_EXPORT Handle* ifc_dataset_make(const char* arrays) {
  return guarded([&] {
    const auto places = parsed<DatasetPlaces>(arrays);
    DatasetView view{{}, places.centering, places.inputs, places.channels};
    for (const LevelPlaces& level : places.levels) {
      view.levels.push_back(
          {level.fidelity_kind, level.labels, view_of(level.x), view_of(level.y)});
      if (level.coords) view.levels.back().coords = view_of(*level.coords);
    }
    return box(make_dataset(view));
  });
}

/// These two give their warnings as a JSON array.
IFC_EXPORT const char* ifc_dataset_drop_nonfinite(Handle* dataset) {
  return guarded([&] { return reply_json(drop_nonfinite_runs(unbox<Dataset>(dataset))); });
}

IFC_EXPORT const char* ifc_dataset_check(Handle* dataset) {
  return guarded([&] { return reply_json(check(unbox<Dataset>(dataset))); });
}

/// Gives a DatasetPlaces, whose arrays last as long as the dataset.
IFC_EXPORT const char* ifc_dataset_arrays(Handle* handle) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    DatasetPlaces places{{}, dataset.centering, dataset.inputs, dataset.channels};
    for (const Level& level : dataset.levels) places.levels.push_back(level_places(level, dataset));
    return reply_json(places);
  });
}

}  // namespace ifc::abi
