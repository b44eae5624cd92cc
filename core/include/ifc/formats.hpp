#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ifc/model_info.hpp"

namespace ifc {

enum class ArrayFormat { npy, text, matlab };

/// The numbers in one file, the last axis varying fastest. A text table has two axes.
struct Array {
  std::vector<std::size_t> shape;
  FieldValues values;
  std::vector<std::string> columns = {};  ///< The names in a table's header, if it has one.
  std::string source = {};                ///< Where it came from, for messages.
  ArrayFormat format = ArrayFormat::npy;
  /// If the numbers are complex, their imaginary parts. The values are then the real parts.
  std::optional<FieldValues> imaginary = {};
  std::vector<std::string> left_out = {};  ///< The names of the columns that labelled its rows.
};

/// The names of a model's inputs and channels. In its test set, columns of these names have those
/// roles, whatever they hold.
struct ModelColumns {
  std::vector<std::string> inputs = {};
  std::vector<std::string> channels = {};
  std::vector<InputInfo> categories = {};  ///< Those of the inputs that are such.
};

ModelColumns columns_of(const ModelInfo& model);

/// A file held in memory. The host unzips archives: the array `x` of "runs.npz" is the file
/// "runs.npz/x.npy".
struct NamedFile {
  std::string name;  ///< A relative path with forward slashes.
  std::span<const std::byte> bytes;
};

/// Reads a dataset from files held in memory, such as those dropped on a web page. `entry` names
/// the manifest or run table among them; when it is empty, that is dataset.json or runs.csv, or
/// else the only candidate.
Dataset read_dataset(std::span<const NamedFile> files, const std::string& entry = {},
                     const ModelColumns& model = {});

/// The manifests and run tables among some files, by their contents. The start of a table is
/// enough. A table that a manifest names belongs to it, and is not listed.
std::vector<std::string> find_datasets(std::span<const NamedFile> files);

/// Reads a .npy file or a text table.
Array read_array(const NamedFile& file);

/// Numbers that the caller holds, the last axis varying fastest.
struct ArrayView {
  std::variant<std::span<const double>, std::span<const float>> values;
  std::vector<std::size_t> shape;
  /// Each entry of the shape has two values, its real and its imaginary part. Only y may.
  bool is_complex = false;
};

/// A level of a manifest, with arrays in place of its files.
struct LevelView {
  FidelityKind fidelity_kind = FidelityKind::mesh;  ///< The same on every level.
  std::vector<double> labels;                       ///< One for all runs, or one for each.
  ArrayView x;                                      ///< (runs, inputs)
  ArrayView y;                                      ///< (runs, [channels,] grid...)
  std::optional<ArrayView> coords = {};             ///< (nodes, 1 to 3), or with runs before those.
  /// On the coords. If y has a value for each, the values belong to them.
  Cells cells = {};
  std::optional<ArrayView> cell_table = {};  ///< In place of cells: (cells, nodes of one).
  bool cell_centred = false;                 ///< Says so where there are as many cells as coords.
  std::vector<double> extent = {};           ///< As in a Grid.
  std::vector<std::string> axes = {};        ///< Titles such as "x [mm]".
  std::vector<std::optional<double>> fixed_coords = {};  ///< As in a Grid.
  std::vector<Region> regions = {};                      ///< Likewise.
  /// For series: (times), or (runs, times) with NaN after a run's last. y is then (runs, times,
  /// ...).
  std::optional<ArrayView> times = {};
};

struct DatasetView {
  std::vector<LevelView> levels;
  std::optional<Centering> centering = {};
  std::vector<std::string> inputs = {};
  std::vector<std::string> channels = {};
  std::vector<ChannelBounds> bounds = {};
  std::vector<Trust> trust = {};
  std::string time_unit = {};
  std::vector<std::string> ranges = {};  ///< Such as "fins=2..6 int".
  std::vector<std::string> where = {};
  std::vector<UnfinishedRun> pending = {}, failed = {};
  std::vector<Caption> captions = {};
};

/// Copies arrays into a dataset, by the rules for the shapes in a manifest. Messages call them
/// levels[0].x and so on.
Dataset make_dataset(const DatasetView& view);

}  // namespace ifc
