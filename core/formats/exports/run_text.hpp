#pragma once

#include <optional>
#include <string>
#include <vector>

#include <string_view>
#include "data/match_names.hpp"
#include "formats/arrays.hpp"
#include "formats/sheet.hpp"

namespace ifc::formats {

/// One run's array, with what a solver's text export says beside its numbers.
struct RunArray {
  Array array;
  /// For each column, from a row of units; or empty.
  Names units = {};
  /// The columns that hold words, or nothing at all. Their numbers are zero.
  Shape word_columns = {};
  /// On the rows, as in a manifest's `cells`.
  std::optional<Array> cells = {};
};

/// Reads the text file of one run: a solver's table of nodes, or else any table.
RunArray read_run_text(std::string text, const std::string& source);

/// Gives nothing unless some line above the numbers names positions.
std::optional<RunArray> read_node_table(const Sheet& sheet);

/// Gives nothing unless the text has Tecplot's header.
std::optional<RunArray> read_tecplot(std::string_view text, const std::string& source);

/// Rewrites what OpenFOAM's probes and function objects, Fluent's XY plots and Abaqus's reports put
/// around their numbers as a plain header. Other text comes back as it is.
std::string to_plain_table(std::string text);

/// If the name or the first bytes are those of a solver's own format, throws an Error with the
/// command that converts it.
void refuse_solver_format(const std::string& path, std::string_view start);

}  // namespace ifc::formats
