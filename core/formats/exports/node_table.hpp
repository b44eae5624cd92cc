#pragma once

#include <optional>

#include "formats/exports/run_text.hpp"
#include "formats/sheet.hpp"

namespace ifc::formats {

/// Reads a table with a row for each node. Gives nothing unless some line above the numbers names
/// positions.
std::optional<RunArray> read_node_table(const Sheet& sheet);

}  // namespace ifc::formats
