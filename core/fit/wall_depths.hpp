#pragma once

#include "fit/training_set.hpp"
#include "model/model_parts.hpp"

namespace ifc {

/// Some runs' inputs, or none unless there are three or more levels of regular grids that are
/// refined alike along every axis.
std::vector<double> wall_trial_inputs(const Dataset& dataset, const PreparedStudy& study);

/// Sets the wall depths of the model of such a study. The last level but one is predicted
/// from the others, at the inputs x, and nodes are matched by index where that removes most of the
/// error. The doubt between the levels shrinks accordingly.
void fit_wall_depths(std::span<const double> x, const std::shared_ptr<ModelParts>& model);

}  // namespace ifc
