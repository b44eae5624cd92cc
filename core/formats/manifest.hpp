#pragma once

#include <string>
#include <vector>

#include "formats/level_builder.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {

/// What a manifest may add to a run table.
struct RunTableOptions {
  std::vector<std::string> inputs;   ///< The input columns; by default all that have no other role.
  std::vector<std::string> outputs;  ///< Columns of scalar outputs, in place of field files.
  std::vector<std::string> channels;
  FieldLayout layout;
  std::vector<InputInfo> ranges = {};
  std::vector<std::string> where = {};
};

struct RunTableSource {
  std::string path;
  RunTableOptions options = {};
};

/// The run table at `path`, or the one that the manifest there names. Nothing if that has levels.
std::optional<RunTableSource> find_run_table(Storage& storage, const std::string& path);

/// Reads a table with one row for each run: its inputs, its mesh and its field file.
Dataset read_run_table(Storage& storage, const std::string& path, const RunTableOptions& options,
                       StudyRoles& roles);

/// Reads the manifest and all that it names.
Dataset read_manifest(Storage& storage, const std::string& path, StudyRoles& roles);

}  // namespace ifc::formats
