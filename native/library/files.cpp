#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>

#include "base/json.hpp"
#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/text.hpp"
#include "data/series.hpp"
#include "disk_storage.hpp"
#include "formats/arrays.hpp"
#include "formats/categories.hpp"
#include "formats/positions.hpp"
#include "formats/storage.hpp"
#include "formats/vtk/flattening.hpp"
#include "ifc/atomic_file.hpp"
#include "ifc/files.hpp"
#include "space/check_grid.hpp"
#include "space/geometry.hpp"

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

Array cell_table(const Grid& grid) {
  const Cells& cells = grid.cells;
  std::size_t width = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    width = std::max(width, cells.nodes_of(cell).size());
  std::vector<double> numbers(cells.size() * width, -1);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    std::copy(cells.nodes_of(cell).begin(), cells.nodes_of(cell).end(), &numbers[cell * width]);
  }
  Array table{{cells.size(), width}, std::move(numbers), {}, "the cells"};
  if (formats::to_cells(table, {{grid.point_count()}, grid.points()}) != cells ||
      (grid.cell_centred() && grid.point_count() == cells.size())) {
    fail("a manifest cannot tell these cells from others with as many nodes: use VTK files");
  }
  return table;
}

}  // namespace

Dataset read_dataset(const std::filesystem::path& path, std::vector<std::filesystem::path>* sources,
                     const ModelColumns& model, const ReadProgress& progress) {
  native::DiskStorage storage(sources, progress);
  return formats::read_dataset(storage, native::entry_of(path), model);
}

void drop_folders_from_sources(Dataset& dataset, const std::string& entry) {
  const std::string folder = entry.substr(0, entry.rfind('/') + 1);
  const auto shorten = [&](std::string& source) {
    if (source.starts_with(folder)) source.erase(0, folder.size());
    if (source.starts_with('/')) source.erase(0, source.rfind('/') + 1);
  };
  for (Level& level : dataset.levels) {
    shorten(level.x_source);
    shorten(level.y_source);
    std::for_each(level.run_sources.begin(), level.run_sources.end(), shorten);
  }
  for (std::string& note : dataset.notes) {
    for (std::size_t at = 0; !folder.empty() && (at = note.find(folder, at)) != std::string::npos;)
      note.erase(at, folder.size());
  }
}

Array read_array(const std::filesystem::path& path, std::vector<std::filesystem::path>* sources,
                 const std::vector<std::string>& kept) {
  native::DiskStorage storage(sources);
  return formats::read_array(storage, path.string(), kept);
}

Array read_inputs(const std::filesystem::path& path, const std::vector<InputInfo>& inputs,
                  std::vector<std::filesystem::path>* sources) {
  native::DiskStorage storage(sources);
  formats::Categories categories(inputs);
  formats::WordReader words = categories.reader();
  words.holds = [&](const std::string& name, auto cells) {
    return find_names({name}, names_of(inputs), path.string())[0] && categories.holds(name, cells);
  };
  return formats::read_array(storage, path.string(), names_of(inputs), nullptr, words);
}

Grid read_mesh(const std::filesystem::path& path, std::vector<std::filesystem::path>* sources) {
  native::DiskStorage storage(sources);
  return formats::read_mesh(storage, path.string());
}

Grid read_mesh(const std::filesystem::path& path, const Grid& like,
               std::vector<std::filesystem::path>* sources) {
  return formats::vtk::with_axes_like(like, read_mesh(path, sources));
}

Model load_model(const std::filesystem::path& path) {
  const auto stream = native::DiskStorage(nullptr).open(path.string());
  stream->admit(2 * stream->size());
  std::vector<std::byte> bytes(stream->size());
  stream->read(bytes);
  return formats::at_place(path.string(), [&] { return Model::load(bytes); });
}

void check_model_name(const std::filesystem::path& path) {
  constexpr std::array<std::pair<const char*, const char*>, 4> kOtherFormats{{
      {"another kind of model",
       ".onnx .ort .pt .pt2 .pth .ckpt .pb .keras .tflite .mlmodel .mlpackage .gguf .engine .pmml "
       ".fmu .pkl .pickle .joblib .rds .jld2"},
      {"a data file",
       ".npy .npz .mat .h5 .hdf5 .nc .csv .tsv .txt .dat .json .xml .yaml .yml .toml .xls .xlsx "
       ".parquet .vtk .vtu .vtp .vti .vtr .vts .vtm .pvd .xdmf .cgns .msh .stl .plt .glb .gltf"},
      {"an archive", ".zip .gz .tgz .bz2 .xz .zst .br .tar .7z"},
      {"a program or a document",
       ".wasm .js .mjs .ts .py .c .h .cpp .hpp .m .so .dll .exe .html .htm .pdf .md .png .svg"},
  }};
  const std::string extension = lowercase(path.extension().string());
  for (const auto& [kind, extensions] : kOtherFormats) {
    const auto known = split(extensions, " ");
    if (std::find(known.begin(), known.end(), extension) == known.end()) continue;
    fail(path.string(), " is the name of ", kind, ", but ifc writes models only as safetensors ",
         "files, and converts to no other format: end the name in .safetensors");
  }
}

void save_model(const Model& model, const std::filesystem::path& path) {
  check_model_name(path);
  AtomicFile file(path);
  model.save([&](std::span<const std::byte> bytes) { file.write(bytes); });
  file.commit();
}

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
  for (const ChannelBounds& bounds : dataset.bounds) {
    // An infinite limit is written as null.
    json["bounds"][bounds.channel] = {bounds.low.value_or(-HUGE_VAL),
                                      bounds.high.value_or(HUGE_VAL)};
  }
  for (const Trust check : dataset.trust) json["trust"].push_back(choice_name(check));

  for (const InputInfo& range : dataset.ranges) json["ranges"].push_back(range_text(range));
  if (!dataset.where.empty()) json["where"] = dataset.where;
  if (!dataset.time_unit.empty()) json["time_unit"] = dataset.time_unit;
  for (const auto& [name, title, unit] : dataset.captions) {
    if (!unit.empty()) json["units"][name] = unit;
    if (!title.empty()) json["titles"][name] = title;
  }

  const std::string stem = manifest.stem().string();
  std::deque<AtomicFile> files;
  std::set<std::string> tags;
  for (const Level& level : dataset.levels) {
    const Grid& grid = level.grid;
    check_grid(grid, "a level");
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
    if (level.series.empty()) {
      std::visit([&](const auto& values) { add("y", shape, values); }, level.y);
    } else {
      const auto [times, steps] = stacked_series(level, dataset.channel_count());
      shape.insert(shape.begin() + 1, times.size() / level.runs);
      add("times", {level.runs, shape[1]}, times);
      std::visit([&](const auto& values) { add("y", shape, values); }, steps);
    }
    if (grid.unstructured()) add("coords", {grid.point_count(), grid.dimensions()}, grid.points());
    if (!grid.cells.empty()) {
      const Array table = cell_table(grid);
      add("cells", table.shape, std::get<std::vector<double>>(table.values));
    }
    for (std::size_t k = 0; k < grid.dimensions(); ++k) {
      if (!grid.extent.empty())
        entry["extent"].push_back({grid.extent[2 * k], grid.extent[2 * k + 1]});
      if (!grid.axis_names.empty() || !grid.axis_units.empty())
        entry["axes"].push_back(axis_title(grid, k));
    }
    json["levels"].push_back(entry);
  }
  files.emplace_back(manifest).write(json.dump(2) + "\n");
  files.back().finish();
  for (AtomicFile& file : files) file.commit();
}

}  // namespace ifc
