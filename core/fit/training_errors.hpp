#pragma once

#include <span>
#include <vector>

#include "data/runs.hpp"
#include "ifc/model.hpp"

namespace ifc {

/// Copies of the runs, which go from coarse to fine, as they were given; or in a large study, of
/// some spread evenly over each label's.
std::vector<Level> sample_runs(const Dataset& dataset, std::span<const RunId> runs,
                               const ModelInfo& info);

/// Fills in the errors of the model's levels, from such a sample.
std::vector<LevelInfo> training_errors(const Model& model, std::span<const Level> sample);

}  // namespace ifc
