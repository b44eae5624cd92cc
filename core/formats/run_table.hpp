#pragma once

#include <string>
#include <vector>

#include "formats/fields.hpp"
#include "formats/storage.hpp"

namespace ifc::formats {

/// What a manifest may add to a run table.
struct RunTableOptions {
  std::vector<std::string> inputs;   ///< The input columns; by default all that have no other role.
  std::vector<std::string> outputs;  ///< Columns of scalar outputs, in place of field files.
  std::vector<std::string> channels;
  FieldLayout layout;
};

/// Reads a table with one row for each run: its inputs, its mesh and its field file.
Dataset read_run_table(Storage& storage, const std::string& path, const RunTableOptions& options);

}  // namespace ifc::formats
