#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "fit/calibration.hpp"
#include "fit/training_set.hpp"
#include "posterior/posterior.hpp"

namespace ifc {

/// Marks about a fifth of each tier's runs. An input that is held out is held out at every level,
/// since a new query has no coarse run either.
std::vector<bool> choose_holdout(const TrainingSet& data, std::uint64_t seed);
std::size_t count_held(const std::vector<bool>& held, const RunRange& runs);

/// The runs that are not held out, with their scores in place of fields: output k is sqrt(r) times
/// score k. Fits to it cost nothing in the number of nodes.
TrainingSet score_set(const TrainingSet& data, const std::vector<bool>& held_out);

/// Gives the mean at (x, spacing) in the training set's components.
using ComponentMean = std::function<Matrix<double>(ConstView, double)>;

/// For each tier, a mean's errors on the runs that are held out, and a member's variance there.
std::vector<LeftOutErrors> held_out_errors(const ComponentMean& mean, const Member& spread,
                                           const TrainingSet& data,
                                           const std::vector<bool>& held_out);

}  // namespace ifc
