#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "formats/arrays.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

/// One run's array, with what a solver's text export says beside its numbers.
struct RunArray {
  Array array;
  /// For each column, from a row of units; or empty.
  Names units = {};
  /// The columns that hold words, or nothing at all. Their numbers are zero.
  Shape word_columns = {};
  Cells cells = {};  ///< On the rows.
  /// Of the columns that belong to the cells. The array has their means round each node.
  std::map<std::size_t, std::vector<double>> cell_values = {};
  Names remarks = {};  ///< What the reader did or assumed, each a clause.
};

/// Reads the text file of one run: a solver's table of nodes, or else any table.
RunArray read_run_text(std::string text, const std::string& source);

}  // namespace ifc::formats
