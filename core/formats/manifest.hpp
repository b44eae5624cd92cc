#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "formats/level_builder.hpp"
#include "formats/run_table.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {

/// One entry of "levels", with its paths resolved.
struct LevelEntry : LevelHeading {
  std::string label_file;  ///< In place of the labels.
  std::string x;
  std::string y;                       ///< All the runs in one file, or
  std::vector<std::string> run_files;  ///< one file for each.
  std::string coords;
  std::string cells;
};

/// The contents of dataset.json.
struct Manifest {
  std::optional<Centering> centering;
  std::vector<ChannelBounds> bounds;
  std::vector<LevelEntry> levels;
  std::string run_table;    ///< In place of levels.
  RunTableOptions options;  ///< The inputs and the channels serve levels too.
};

/// Reads the value of "bounds": {"c": [0, 1], "p": [0, null]}, or one pair for every channel.
std::vector<ChannelBounds> parse_bounds(const Json& json, const std::string& place);

Manifest parse_manifest(const std::string& text, const std::string& path);

/// Reads the manifest and all that it names.
Dataset read_manifest(Storage& storage, const std::string& path);

}  // namespace ifc::formats
