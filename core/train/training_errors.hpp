#pragma once

#include <vector>

#include "ifc/model_info.hpp"
#include "train/fit.hpp"
#include "train/training_set.hpp"

namespace ifc {

/// Each level's label and runs, and the model's error on those runs, on the finest grid.
std::vector<LevelInfo> training_errors(const FitResult& model, const TrainingSet& data);

}  // namespace ifc
