#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/exports/column_roles.hpp"
#include "formats/exports/run_text.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {

/// What a manifest says about how fields are stored, and about their mesh.
struct FieldLayout {
  std::optional<Shape> shape;        ///< The grid of fields that are stored flat.
  std::optional<bool> column_major;  ///< How they were flattened.
  std::vector<std::string> columns;  ///< The header that the files of single runs lack.
  std::vector<double> extent = {};
  std::vector<std::string> axes = {};  ///< Titles such as "x [mm]".
  std::optional<Array> cell_table = {};
  bool cell_centred = false;  ///< Where there are as many cells as points.
};

/// Fields in the order that a Level holds them.
struct Fields {
  std::size_t runs = 0;
  FieldValues values;
  Grid grid;
  std::string source;
};

/// Works out the grids and the channels of all the fields of one dataset.
class FieldReader {
 public:
  /// Without `channels`, the first header that names some decides them.
  explicit FieldReader(std::vector<std::string> channels);

  /// `array` has the runs along its first axis. `coords` is empty for a regular grid.
  Fields read_runs(Array array, const FieldLayout& layout, Grid coords);
  /// The file is one run's field, a table with one row for each node, or a VTK file.
  Fields read_run(Storage& storage, const std::string& reference, const FieldLayout& layout,
                  Grid coords);

  [[nodiscard]] std::size_t channel_count() const {
    return std::max<std::size_t>(names_.size(), 1);
  }
  /// Sets the channels, the notes and any centering that the files gave.
  void finish(Dataset& dataset) const;

 private:
  Fields read_vtk_run(Storage& storage, const std::string& path, const FieldLayout& layout);
  /// Leaves the columns of channels, and returns the nodes if the table gives them.
  Grid read_node_columns(RunArray& run);
  void select_channels(Array& table);
  [[noreturn]] void fail_other_channels(const std::string& source, const Names& own) const;
  void put_channels_first(Array& array) const;

  std::vector<std::string> names_;
  bool declared_;
  std::map<std::string, std::string> units_;  ///< From rows of units.
  std::optional<Centering> centering_;
  std::string note_;  ///< On the first file.
  UnnamedNodeWatch unnamed_;
};

}  // namespace ifc::formats
