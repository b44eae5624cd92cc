#pragma once

#include "ifc/dataset.hpp"

namespace ifc {

/// Throws an Error for meshes that lie far apart: they are in other units, or of other things.
void require_one_domain(const Dataset& dataset);

// Nodes alone cannot be carried from one shape to another, so these two throw an Error where the
// domains differ by more than the nodes' spacing explains.

/// Compares runs that have the same label, or nearly.
void require_runs_share_domain(const Dataset& dataset);

/// A coarser level may cover more than the finest, unless it is a scaled copy of it.
void require_levels_cover_finest(const Dataset& dataset);

}  // namespace ifc
