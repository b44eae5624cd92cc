#pragma once

#include <vector>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"
#include "ifc/model_info.hpp"

namespace ifc {

/// Each level's label and runs, and the model's error on those runs, on the finest grid.
std::vector<LevelInfo> training_errors(std::span<const FitResult> results,
                                       std::span<const TrainingSet> parts, const ModelInfo& info);

}  // namespace ifc
