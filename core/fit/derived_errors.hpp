#pragma once

#include <span>
#include <vector>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"

namespace ifc {

/// Root mean squares of a derived channel over a level's runs.
struct DerivedSizes {
  double error = 0;
  double truth = 0;
};

/// Of each of the model's channels at level t, where it is derived. Large grids are sampled.
std::vector<DerivedSizes> derived_errors(std::span<const FitResult> results,
                                         std::span<const TrainingSet> parts, const ModelInfo& info,
                                         std::size_t t);

}  // namespace ifc
