#pragma once

#include "model/band.hpp"
#include "train/training_set.hpp"

namespace ifc {

/// How far a model's predictions lie from the default model's, over the training inputs and the
/// spacings. Added to the default's band, it gives any model kind one without a single refit.
SpacingSpread measure_departure(const Surrogate& model, const Surrogate& reference,
                                const TrainingSet& data);

/// Predictions for this many runs at a time take a few megabytes at most.
std::size_t comparison_batch(const TrainingSet& data);

}  // namespace ifc
