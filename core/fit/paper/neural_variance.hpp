#pragma once

#include <span>

#include "fit/training_set.hpp"
#include "posterior/neural_member.hpp"

namespace ifc {

/// A value for each of the leading tiers, at its spacing.
SpacingTable tier_table(const TrainingSet& data, std::span<const double> values);

/// The same parts, with the variance of the exact posterior given these runs.
NeuralParts conditioned(NeuralParts parts, const TrainingSet& data);

}  // namespace ifc
