#pragma once

#include "ifc/dataset.hpp"

namespace ifc {

/// The dataset's centering. Where that was not stated, and regular grids line up far better as cell
/// centres, it is that. Throws an Error if they line up only as periodic grids without their ends.
Centering find_centering(const Dataset& dataset);

/// Throws an Error if a regular grid agrees with the next coarser one only with two axes swapped.
void require_same_axis_order(const Dataset& dataset);

}  // namespace ifc
