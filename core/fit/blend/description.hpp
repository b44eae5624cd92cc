#pragma once

#include <string>
#include <vector>

#include "fit/blend/blend.hpp"
#include "fit/curve_fit.hpp"

namespace ifc {

/// What was chosen, a phrase for each part, as ModelInfo::made_of has it.
std::vector<std::string> describe_blend(const Blend& blend, const CurveFit& curve);

}  // namespace ifc
