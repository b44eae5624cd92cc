#pragma once

#include <vector>

#include "ifc/model.hpp"
#include "reproduce/cells.hpp"

namespace ifc::reproduce {

/// A model's error at each unseen mesh, against the solver at that mesh ("model_same") and at the
/// finest of them ("model_finest"); and that of its prediction at the nearest trained level,
/// resampled ("nearest_same", "nearest_finest").
std::vector<Curve> model_curves(const Model& model, const TaskData& data);

/// The solver's error at each mesh against the finest ("solver_finest").
Curve solver_curve(const TaskData& data);

}  // namespace ifc::reproduce
