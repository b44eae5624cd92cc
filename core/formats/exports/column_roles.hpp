#pragma once

#include "formats/exports/run_text.hpp"

namespace ifc::formats {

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

}  // namespace ifc::formats
