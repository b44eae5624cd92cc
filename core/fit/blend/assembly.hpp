#pragma once

#include "fit/blend/blend.hpp"
#include "fit/fit.hpp"

namespace ifc {

/// Fits the curve through a blend's levels, truncates its basis, and makes its members.
FitResult assemble_blend(const Blend& blend, const Ingredients& ingredients);

}  // namespace ifc
