#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "formats/manifest.hpp"

namespace ifc::formats {

/// One entry of "levels", with its paths resolved.
struct LevelEntry : LevelHeading {
  std::string label_file;  ///< In place of the labels.
  std::string x;
  std::string y;                       ///< All the runs in one file, or
  std::vector<std::string> run_files;  ///< one file for each.
  std::string coords;
  std::string cells;
  std::string times_file;
};

/// The contents of dataset.json.
struct Manifest {
  std::optional<Centering> centering;
  std::vector<ChannelBounds> bounds;
  std::vector<Trust> trust;
  std::vector<Caption> captions;
  std::string time_unit, times_file;
  std::vector<LevelEntry> levels;
  std::string run_table;    ///< In place of levels.
  RunTableOptions options;  ///< The inputs and the channels serve levels too.
};

/// Opens none of the files that it names.
Manifest parse_manifest(const std::string& text, const std::string& path);

/// It may have comments. Throws an Error that names the file, also for deep nesting or a repeated
/// key.
Json parse_user_json(const std::string& text, const std::string& path);

/// Reads the value of "bounds": {"c": [0, 1], "p": [0, null]}, or one pair for every channel.
std::vector<ChannelBounds> parse_bounds(const Json& json, const std::string& place);

}  // namespace ifc::formats
