#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/arrays.hpp"

namespace ifc::formats {

/// What a manifest says about how fields are stored.
struct FieldLayout {
  std::optional<Shape> shape;        ///< The grid of fields that are stored flat.
  std::optional<bool> column_major;  ///< How they were flattened.
  std::vector<std::string> columns;  ///< The header that the files of single runs lack.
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
  Fields read_runs(Array array, const FieldLayout& layout, const Grid& coords);
  /// `array` is one run's field, or a table with one row for each node.
  Fields read_run(Array array, const FieldLayout& layout, Grid coords);

  [[nodiscard]] const std::vector<std::string>& channels() const { return names_; }

 private:
  void select_channels(Array& table);
  void put_channels_first(Array& array) const;

  std::vector<std::string> names_;
  bool declared_;
};

}  // namespace ifc::formats
