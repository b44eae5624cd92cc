#pragma once

#include "ifc/model_info.hpp"
#include "ifc/train.hpp"

namespace ifc {

/// Checks the dataset and the options, and gives what is known of the model before any fit.
ModelInfo describe_study(const Dataset& dataset, const TrainOptions& options);

}  // namespace ifc
