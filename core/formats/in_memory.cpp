#include <algorithm>
#include <map>
#include <utility>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/level_builder.hpp"
#include "formats/manifest_json.hpp"
#include "formats/positions.hpp"
#include "formats/run_sheet.hpp"
#include "formats/storage.hpp"
#include "ifc/formats.hpp"

namespace ifc {
namespace {

class MemoryStream final : public formats::Stream {
 public:
  explicit MemoryStream(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  void read(std::span<std::byte> bytes) override {
    std::copy_n(bytes_.data() + offset_, bytes.size(), bytes.data());
    offset_ += bytes.size();
  }

 private:
  std::span<const std::byte> bytes_;
  std::size_t offset_ = 0;
};

/// Removes "." and "folder/.." from a path.
std::string simplified(const std::string& path) {
  std::string result;
  for (const std::string_view part : split(path, "/")) {
    if (part == ".." && !result.empty()) {
      result.erase(result.rfind('/'));
    } else if (!part.empty() && part != ".") {
      result += message("/", part);
    }
  }
  return result;
}

class MemoryStorage final : public formats::Storage {
 public:
  explicit MemoryStorage(std::span<const NamedFile> files) {
    for (const NamedFile& file : files) {
      if (!files_.emplace(simplified(file.name), file.bytes).second) {
        fail("two files are called ", file.name, ": give the folder that holds them");
      }
    }
  }

  std::unique_ptr<formats::Stream> open(const std::string& path) override {
    const auto file = files_.find(place_of(path));
    if (file == files_.end()) fail_missing(path);
    return std::make_unique<MemoryStream>(file->second);
  }

  std::vector<std::string> list_zip(const std::string& path) override {
    const std::string folder = place_of(path) + "/";
    std::vector<std::string> members;
    for (auto file = files_.lower_bound(folder);
         file != files_.end() && file->first.starts_with(folder); ++file) {
      members.push_back(file->first.substr(folder.size()));
    }
    if (members.empty() && files_.contains(place_of(path))) {
      fail(path, " must be unzipped first: give each array as ", path, "/NAME.npy");
    }
    if (members.empty()) fail_missing(path);
    return members;
  }

  std::unique_ptr<formats::Stream> open_zip(const std::string& path,
                                            const std::string& member) override {
    return open(place_of(path) + "/" + member);
  }

  /// Bare names stand for those of any folder.
  std::vector<std::string> list_folder(const std::string& folder) override {
    const std::string start = (holds(simplified(folder)) ? simplified(folder) : "") + "/";
    std::vector<std::string> names;
    for (auto file = files_.lower_bound(start);
         file != files_.end() && file->first.starts_with(start); ++file)
      names.push_back(
          file->first.substr(start.size(), file->first.find('/', start.size()) - start.size()));
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

  Array read_matlab(const std::string& path, const std::string& /*variable*/) override {
    fail(path, " is a MATLAB file, which only the ifc command reads: train there, or save the ",
         "arrays as .npy or CSV");
  }

 private:
  [[nodiscard]] bool holds(const std::string& place) const {
    const auto inner = files_.lower_bound(place + "/");
    return files_.contains(place) ||
           (inner != files_.end() && inner->first.starts_with(place + "/"));
  }

  /// A browser's file picker drops the folders, so a bare name may stand for one path, but not two.
  std::string place_of(const std::string& path) {
    const std::string whole = simplified(path);
    const std::string bare = message("/", formats::file_name(whole));
    const std::string& place = holds(whole) || !holds(bare) ? whole : bare;
    if (const std::string& first = meanings_.emplace(place, whole).first->second; first != whole) {
      fail(first.substr(1), " and ", path, " cannot be told apart without their folders: give the ",
           "whole folder that holds the dataset");
    }
    return place;
  }

  [[noreturn]] static void fail_missing(const std::string& path) {
    fail(path, " is not among the files given: add it, or the whole folder that holds the dataset");
  }

  std::map<std::string, std::span<const std::byte>> files_;
  std::map<std::string, std::string> meanings_;
};

std::vector<std::string> printable_names(std::vector<std::string> names, const char* key) {
  for (std::string& name : names) {
    if (name.empty()) fail("one of the ", key, " has an empty name: name all of them, or none");
    name = printable(name);
  }
  return names;
}

}  // namespace

Array formats::copy_view(const ArrayView& view, const std::string& source) {
  const auto copy = [&](const auto& values) -> FieldValues {
    if (values.size() != element_count(view.shape) * (view.is_complex ? 2 : 1)) {
      fail(source, " has ", values.size(), " values, which do not fill the shape ",
           shape_text(view.shape));
    }
    if (values.empty()) fail(source, " is empty: its shape is ", shape_text(view.shape));
    return std::vector(values.begin(), values.end());
  };
  Array array{.shape = view.shape, .values = std::visit(copy, view.values), .source = source};
  if (view.is_complex) separate_parts(array);
  return array;
}

Dataset read_dataset(std::span<const NamedFile> files, const std::string& entry,
                     const ModelColumns& model) {
  MemoryStorage storage(files);
  if (!entry.empty()) return formats::read_dataset(storage, entry, model);
  std::vector<std::string> paths;
  for (const NamedFile& file : files) paths.push_back(file.name);
  return formats::read_dataset(storage, formats::choose_entry(paths, "the files given"), model);
}

std::vector<std::string> find_datasets(std::span<const NamedFile> files) {
  Names found, named;
  for (const NamedFile& file : files) {
    MemoryStream stream(file.bytes);
    try {
      std::string text = formats::read_text(stream, file.name);
      if (!formats::has_extension(file.name, ".json")) {
        if (formats::is_run_table(std::move(text))) found.push_back(file.name);
      } else if (text.find("\"levels\"") != text.npos || text.find("\"runs\"") != text.npos) {
        found.push_back(file.name);
        named.push_back(simplified(formats::parse_manifest(text, file.name).run_table));
      }
    } catch (const Error&) {
      // It is no text; or a manifest with a fault, which reading it will name.
    }
  }
  std::erase_if(found, [&](const std::string& name) {
    return std::count(named.begin(), named.end(), simplified(name)) > 0;
  });
  return found;
}

ModelColumns columns_of(const ModelInfo& model) {
  ModelColumns columns{names_of(model.inputs), model.channels, model.inputs};
  std::erase_if(columns.categories, [](const InputInfo& own) { return own.categories.empty(); });
  return columns;
}

Array read_array(const NamedFile& file) {
  MemoryStorage storage({&file, 1});
  return formats::read_array(storage, file.name);
}

namespace {

Dataset copy_views(const DatasetView& view, formats::StudyRoles& roles) {
  if (view.levels.empty()) fail("the dataset has no runs; give at least one level");
  formats::LevelBuilder builder(printable_names(view.inputs, "inputs"),
                                printable_names(view.channels, "channels"), roles);
  for (std::size_t index = 0; index < view.levels.size(); ++index) {
    const LevelView& level = view.levels[index];
    const std::string place = message("levels[", index, "]");
    Grid coords = level.coords
                      ? formats::to_coords(formats::copy_view(*level.coords, place + ".coords"))
                      : Grid();
    coords.cells = level.cells;
    formats::LevelHeading heading{place, level.fidelity_kind, level.labels, /*in_manifest=*/false};
    heading.fixed_coords = level.fixed_coords;
    heading.regions = level.regions;
    if (level.times) heading.layout.times = formats::copy_view(*level.times, place + ".times");
    heading.layout.extent = level.extent;
    heading.layout.axes = printable_names(level.axes, "axes");
    heading.layout.cell_centred = level.cell_centred;
    if (level.cell_table)
      heading.layout.cell_table = formats::copy_view(*level.cell_table, place + ".cells");
    if (!level.cells.empty() && !level.coords)
      fail(place, " has cells, which need the nodes' coords");
    Array x = formats::copy_view(level.x, place + ".x");
    builder.add_stacked(heading, std::move(x), formats::copy_view(level.y, place + ".y"), coords);
  }
  Dataset dataset = builder.finish();
  dataset.centering = view.centering.value_or(Centering::node);
  dataset.states_centering = view.centering.has_value();
  dataset.bounds = view.bounds;
  dataset.trust = view.trust;
  for (const std::string& text : view.ranges) dataset.ranges.push_back(parse_range(text));
  dataset.where = view.where;
  dataset.pending = view.pending;
  dataset.failed = view.failed;
  for (const auto& [name, title, unit] : view.captions)
    dataset.captions.push_back({printable(name), printable(title), printable(unit)});
  dataset.time_unit = printable(view.time_unit);
  return dataset;
}

}  // namespace

Dataset make_dataset(const DatasetView& view) {
  formats::StudyRoles roles;
  return roles.settle([&] { return copy_views(view, roles); });
}

}  // namespace ifc
