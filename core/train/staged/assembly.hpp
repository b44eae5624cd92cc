#pragma once

#include "train/fit.hpp"
#include "train/staged/network_trial.hpp"

namespace ifc {

/// Blends the stages with the network, fits the curve through them, truncates the basis, and
/// calibrates the variance.
FitResult assemble_blend(const TrainingSet& data, FittedStages stages, const NetworkShare& network,
                         const Ingredients& ingredients);

}  // namespace ifc
