#pragma once

#include <string>

#include "formats/exports/column_roles.hpp"

namespace ifc::formats {

// The parts of a run's field, from its table and the roles of the columns. The values belong to the
// cells if every channel's do.

/// With any cells, and the names and the units of the axes. Positions that never vary go, unless
/// they were stated or all vary in another run.
Grid nodes_of(const RunArray& run, const ColumnRoles& roles, StudyRoles& study);

/// Leaves only the channels in the run's array.
void keep_channels(RunArray& run, const ColumnRoles& roles);

/// A dataset's note on how the table was read.
std::string describe_reading(const RunArray& run, const ColumnRoles& roles, const Grid& nodes);

}  // namespace ifc::formats
