#pragma once

#include "data/input_space.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// Adds the constraints that some runs keep to, and returns their texts: equalities that are linear
/// in the inputs or in their logarithms, and planes that cut off a corner where there is no run, or
/// where all have failed. The runs are (sites, inputs). Evenly spread ones would give a constraint
/// with at most that chance.
Names add_filled_region(InputSpace& space, ConstView sound, ConstView failed, double chance);

/// Widens an equality's slack to what the runs miss it by, as far as their digits can explain that.
void allow_for_rounding(Constraint& constraint, ConstView x);

}  // namespace ifc
