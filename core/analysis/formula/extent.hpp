#pragma once

#include "analysis/formula/formula.hpp"

namespace ifc {

/// Without their units. Those that have none are x, y and z.
Names axis_names(const Grid& grid);

/// From settings such as "x=0..2", "on=wall", "on=boundary", "region=3" and, if it `takes_times`,
/// "t=1..2". Throws an Error that says what was wanted.
Extent read_extent(const ModelInfo& info, const Names& settings, bool takes_times);

/// Throws an Error if an integral over it would take both sides of an axis of revolution.
void require_half_plane(const Grid& grid, const Extent& extent);

bool limits_space(const Extent& extent);

}  // namespace ifc
