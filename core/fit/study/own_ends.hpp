#pragma once

#include <optional>
#include <string>

#include "data/runs.hpp"
#include "fit/training_set.hpp"
#include "model/timing.hpp"

// Runs that start or stop at times of their own.
namespace ifc {

/// Throws an Error if whole levels of series or of histories seem to count time in other units.
void require_same_time_unit(const Dataset& dataset);

/// Says so if they differ in their ends. For histories, a coarser level may last longer.
std::optional<std::string> note_on_ends(const Dataset& dataset);

/// Carries histories to one line of times, over the span of them all.
Dataset continued_histories(const Dataset& dataset, const InputSpace& space,
                            const TrainOptions& options);

/// What those runs have seen, for inputs that are scaled as the design's, which has a row for each.
Timing timing_of_histories(const Dataset& dataset, std::span<const RunId> runs,
                           const TrainingSet& design);

}  // namespace ifc
