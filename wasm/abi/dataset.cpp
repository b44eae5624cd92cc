#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/results.hpp"
#include "boundary.hpp"
#include "data/captions.hpp"
#include "data/series.hpp"
#include "formats/arrays.hpp"
#include "ifc/formats.hpp"
#include "ifc/model.hpp"
#include "space/geometry.hpp"

namespace ifc::abi {

// Arrays and files cross in WebAssembly's memory, and JSON says where they lie.
struct ArrayPlace {
  std::uintptr_t address = 0;
  std::size_t value_size = 0;
  std::vector<std::size_t> shape;
};

/// Each holds 32-bit integers.
struct CellPlaces {
  ArrayPlace types;
  ArrayPlace nodes;
  ArrayPlace ends;
};

struct RegionPlaces {
  std::string name;
  CellPlaces sides;
  ArrayPlace cells;
};

struct LevelPlaces {
  FidelityKind fidelity_kind = FidelityKind::mesh;
  std::vector<double> labels;
  ArrayPlace x;
  ArrayPlace y;
  std::optional<ArrayPlace> coords;
  std::optional<CellPlaces> cells;
  std::optional<ArrayPlace> cell_table;
  bool cell_centred = false;
  std::vector<double> extent;
  std::vector<std::string> axes;
  std::vector<std::optional<double>> fixed_coords;
  std::vector<RegionPlaces> regions;
  std::optional<ArrayPlace> times;
};

struct DatasetPlaces {
  std::vector<LevelPlaces> levels;
  std::optional<Centering> centering;
  std::vector<std::string> inputs;
  std::vector<std::string> channels;
  std::vector<std::string> notes;
  std::vector<ChannelBounds> bounds;
  std::vector<Trust> trust;
  std::string time_unit;
  std::vector<std::string> ranges, where;
  std::vector<UnfinishedRun> pending, failed;
  std::vector<Caption> captions;
};

struct FilePlace {
  std::string name;
  std::uintptr_t address = 0;
  std::size_t size = 0;
};

struct RunList {
  std::vector<ListedRun> runs;
  Caption level;
  std::vector<Caption> inputs = {};
  std::vector<InputInfo> ranges = {};
};

IFC_RECORD(RunList, runs, level, inputs, ranges)
IFC_RECORD(ArrayPlace, address, value_size, shape)
IFC_RECORD(CellPlaces, types, nodes, ends)
IFC_RECORD(RegionPlaces, name, sides, cells)
IFC_RECORD(LevelPlaces, fidelity_kind, labels, x, y, coords, cells, cell_table, cell_centred,
           extent, axes, fixed_coords, regions, times)
IFC_RECORD(DatasetPlaces, levels, centering, inputs, channels, notes, bounds, trust, time_unit,
           ranges, where, pending, failed, captions)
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

template <class Value>
ArrayPlace place_of(const std::vector<Value>& values, const std::vector<std::size_t>& shape) {
  return {reinterpret_cast<std::uintptr_t>(values.data()), sizeof(Value), shape};
}

template <class Value>
std::vector<Value> copy_of(const ArrayPlace& place) {
  const auto values = values_at<Value>(place.address, formats::element_count(place.shape));
  return {values.begin(), values.end()};
}

Cells cells_at(const CellPlaces& cells) {
  return {copy_of<CellType>(cells.types), copy_of<std::uint32_t>(cells.nodes),
          copy_of<std::uint32_t>(cells.ends)};
}

CellPlaces cell_places(const Cells& cells) {
  return {place_of(cells.types, {cells.size()}), place_of(cells.nodes, {cells.nodes.size()}),
          place_of(cells.ends, {cells.size()})};
}

LevelView level_view(const LevelPlaces& level) {
  LevelView view{level.fidelity_kind, level.labels, view_of(level.x), view_of(level.y)};
  if (level.coords) view.coords = view_of(*level.coords);
  if (level.cell_table) view.cell_table = view_of(*level.cell_table);
  if (level.cells) view.cells = cells_at(*level.cells);
  if (level.times) view.times = view_of(*level.times);
  for (const RegionPlaces& region : level.regions)
    view.regions.push_back(
        {region.name, cells_at(region.sides), copy_of<std::uint32_t>(region.cells)});
  view.cell_centred = level.cell_centred;
  view.extent = level.extent;
  view.axes = level.axes;
  view.fixed_coords = level.fixed_coords;
  return view;
}

LevelPlaces level_places(const Level& level, const StackedSeries& series, const Dataset& dataset) {
  const Grid& grid = level.grid;
  std::vector<std::size_t> shape{level.runs};
  if (dataset.has_series()) shape.push_back(series.times.size() / level.runs);
  if (!dataset.channels.empty()) shape.push_back(dataset.channels.size());
  shape.insert(shape.end(), grid.shape.begin(), grid.shape.end());

  LevelPlaces places{dataset.fidelity_kind,
                     {level.label},
                     place_of(level.x, {level.runs, level.input_count()}),
                     std::visit([&](const auto& y) { return place_of(y, shape); },
                                dataset.has_series() ? series.steps : level.y)};
  if (dataset.has_series()) places.times = place_of(series.times, {level.runs, shape[1]});
  if (grid.unstructured())
    places.coords = place_of(grid.points(), {grid.point_count(), grid.dimensions()});
  if (!grid.cells.empty()) places.cells = cell_places(grid.cells);
  for (const Region& region : grid.regions)
    places.regions.push_back(
        {region.name, cell_places(region.sides), place_of(region.cells, {region.cells.size()})});
  places.cell_centred = grid.cell_centred();
  places.extent = grid.extent;
  places.fixed_coords = grid.fixed_coords;
  for (std::size_t k = 0; k < grid.axis_names.size(); ++k)
    places.axes.push_back(axis_title(grid, k));
  return places;
}

/// From a JSON array of FilePlace.
std::vector<NamedFile> files_at(const char* places) {
  std::vector<NamedFile> files;
  for (const FilePlace& file : parsed<std::vector<FilePlace>>(places))
    files.push_back({file.name, values_at<std::byte>(file.address, file.size)});
  return files;
}

}  // namespace

IFC_EXPORT const char* ifc_find_datasets(const char* files) {
  return guarded([&] { return reply_json(find_datasets(files_at(files))); });
}

/// A test set comes with its model's file, of some size.
IFC_EXPORT Handle* ifc_dataset_read(const char* files, const char* entry,
                                    const std::byte* model_file, std::size_t size) {
  return guarded([&] {
    const std::vector<NamedFile> named = files_at(files);
    if (size == 0) return box(read_dataset(named, entry));
    const Model model = Model::load({model_file, size});
    return box(read_dataset(named, entry, columns_of(model.info())));
  });
}

/// `arrays` is a DatasetPlaces.
IFC_EXPORT Handle* ifc_dataset_make(const char* arrays) {
  return guarded([&] {
    const auto places = parsed<DatasetPlaces>(arrays);
    DatasetView view{{},
                     places.centering,
                     places.inputs,
                     places.channels,
                     places.bounds,
                     places.trust,
                     places.time_unit,
                     places.ranges,
                     places.where,
                     places.pending,
                     places.failed,
                     places.captions};
    for (const LevelPlaces& level : places.levels) view.levels.push_back(level_view(level));
    Dataset dataset = make_dataset(view);
    dataset.notes.insert(dataset.notes.begin(), places.notes.begin(), places.notes.end());
    return box(std::move(dataset));
  });
}

/// Gives a RunList.
IFC_EXPORT const char* ifc_dataset_runs(Handle* handle) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    const ModelInfo info{.fidelity_kind = dataset.fidelity_kind, .captions = dataset.captions};
    RunList list{list_runs(dataset), captions_of(info).level};
    for (const std::string& name : dataset.inputs)
      list.inputs.push_back(caption_of(name, dataset.captions));
    list.ranges = dataset.ranges;
    return reply_json(list);
  });
}

/// `names` is a JSON array.
IFC_EXPORT bool ifc_dataset_leave_out(Handle* dataset, const char* names) {
  return guarded([&] {
    leave_out_runs(unbox<Dataset>(dataset), parsed<std::vector<std::string>>(names));
    return true;
  });
}

/// These two give their warnings as a JSON array.
IFC_EXPORT const char* ifc_dataset_drop_nonfinite(Handle* dataset) {
  return guarded([&] { return reply_json(drop_nonfinite_runs(unbox<Dataset>(dataset))); });
}

IFC_EXPORT const char* ifc_dataset_check(Handle* dataset) {
  return guarded([&] { return reply_json(check(unbox<Dataset>(dataset))); });
}

/// Each level's series, as arrays.
IFC_EXPORT Handle* ifc_dataset_stack(Handle* handle) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    std::vector<StackedSeries> all(dataset.levels.size());
    for (std::size_t k = 0; dataset.has_series() && k < all.size(); ++k)
      all[k] = stacked_series(dataset.levels[k], dataset.channel_count());
    return box(std::move(all));
  });
}

/// Gives a DatasetPlaces, whose arrays last as long as the dataset and its stack.
IFC_EXPORT const char* ifc_dataset_arrays(Handle* handle, Handle* stack) {
  return guarded([&] {
    const Dataset& dataset = unbox<Dataset>(handle);
    DatasetPlaces places{{},
                         dataset.centering,
                         dataset.inputs,
                         dataset.channels,
                         dataset.notes,
                         dataset.bounds,
                         dataset.trust,
                         dataset.time_unit,
                         {},
                         dataset.where,
                         dataset.pending,
                         dataset.failed,
                         dataset.captions};
    for (const InputInfo& range : dataset.ranges) places.ranges.push_back(range_text(range));
    const auto& series = unbox<std::vector<StackedSeries>>(stack);
    for (std::size_t k = 0; k < series.size(); ++k)
      places.levels.push_back(level_places(dataset.levels[k], series[k], dataset));
    return reply_json(places);
  });
}

}  // namespace ifc::abi
