#pragma once

#include <memory>
#include <span>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"

namespace ifc {

/// The default model's training. The parts must outlive it.
std::unique_ptr<Fit> make_ensemble_fit(std::span<const TrainingSet> parts,
                                       const TrainOptions& options);

}  // namespace ifc
