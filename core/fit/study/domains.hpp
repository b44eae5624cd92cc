#pragma once

#include "ifc/dataset.hpp"

// Nodes alone cannot be carried from one shape to another, so these two throw an Error where the
// domains differ by more than the nodes' spacing explains.
namespace ifc {

/// Compares runs that have the same label, or nearly.
void require_runs_share_domain(const Dataset& dataset);

/// A coarser level may cover more than the finest, unless it is a scaled copy of it.
void require_levels_cover_finest(const Dataset& dataset);

}  // namespace ifc
