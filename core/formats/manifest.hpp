#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/run_table.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {

/// One entry of "levels", with its paths resolved.
struct LevelEntry {
  std::string place;  ///< "dataset.json, level 2", for messages.
  /// One label for all runs or one for each, or the file that holds them.
  std::variant<std::vector<double>, std::string> labels;
  std::string x;
  std::string y;                       ///< All the runs in one file, or
  std::vector<std::string> run_files;  ///< one file for each.
  std::string coords;
  bool x_in_columns = false;
  bool y_in_columns = false;
  FieldLayout layout;
};

/// The contents of dataset.json.
struct Manifest {
  FidelityKind fidelity_kind = FidelityKind::mesh;
  Centering centering = Centering::node;
  std::vector<LevelEntry> levels;
  std::string run_table;    ///< In place of levels.
  RunTableOptions options;  ///< The inputs and the channels serve levels too.
};

Manifest parse_manifest(const std::string& text, const std::string& path);

/// Reads the manifest and all that it names.
Dataset read_manifest(Storage& storage, const std::string& path);

}  // namespace ifc::formats
