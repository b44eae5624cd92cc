#pragma once

#include "ifc/dataset.hpp"

namespace ifc {

/// Throws an Error if a level is plainly another one with its axes swapped, or with an input or a
/// channel in other units. A level that is merely unlike the rest passes.
void require_levels_agree(const Dataset& dataset);

}  // namespace ifc
