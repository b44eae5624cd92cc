#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fit/prepare.hpp"
#include "model/model_parts.hpp"

namespace ifc {

/// Some runs' inputs, or none unless there are three or more levels of regular grids that are
/// refined alike along every axis.
std::vector<double> wall_trial_inputs(const Dataset& dataset, const PreparedStudy& study);

/// For the model of such a study, the transform that matches nodes by their index from a wall, or
/// null. The last level but one is held out, and predicted from the others at the inputs x.
std::shared_ptr<const Transform> fit_walls(const Model& model, std::span<const double> x);

}  // namespace ifc
