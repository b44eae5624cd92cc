#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/match_names.hpp"
#include "formats/arrays.hpp"
#include "formats/sheet.hpp"
#include "ifc/formats.hpp"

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

/// If the name or the first bytes are those of a solver's own format, throws an Error with the
/// command that converts it.
void refuse_solver_format(const std::string& path, std::string_view start);

/// What each column of a table of nodes is for, by its name and its values together.
struct ColumnRoles {
  Shape positions;
  Shape channels;
  Shape left_out;  ///< Words, numbering, and the time of a snapshot.
};

/// A column that is among the `declared` channels is one.
ColumnRoles find_roles(const RunArray& run, const Names& declared);

/// The nodes at those columns, with the names and the units of their axes.
Grid positions_of(const RunArray& run, const Shape& columns);

/// Watches the text tables that name no positions, and so are read as a grid or a line. If their
/// first column spans the same range from run to run, they may be lists of nodes instead.
class UnnamedNodeWatch {
 public:
  void see(const Array& table);
  /// Throws an Error if they may be.
  void require_none() const;

 private:
  std::string first_source_;
  bool has_header_ = false;
  std::size_t columns_ = 0;
  bool may_be_nodes_ = true;
  std::size_t min_rows_ = SIZE_MAX;
  std::size_t max_rows_ = 0;
  std::size_t files_ = 0;
  /// Files whose first column, and not their last, spans what it did in the one before.
  std::size_t alike_ = 0;
  std::size_t sorted_ = 0;
  std::array<double, 4> last_ranges_{};
};

}  // namespace ifc::formats
