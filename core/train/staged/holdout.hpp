#pragma once

#include <cstdint>
#include <vector>

#include "train/training_set.hpp"

namespace ifc {

/// Marks about a fifth of each tier's runs. An input that is held out is held out at every level,
/// since a new query has no coarse run either.
std::vector<bool> choose_holdout(const TrainingSet& data, std::uint64_t seed);
std::size_t count_held(const std::vector<bool>& held, const RunRange& runs);

/// The runs that are not held out, with their scores in place of fields: output k is sqrt(r) times
/// score k. Fits to it cost nothing in the number of nodes.
TrainingSet score_set(const TrainingSet& data, const std::vector<bool>& held_out);

}  // namespace ifc
