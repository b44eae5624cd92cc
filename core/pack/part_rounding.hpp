#pragma once

#include <map>
#include <string>

#include "base/rounding.hpp"
#include "pack/score_sample.hpp"

namespace ifc {

/// By the names of the tensors.
using Roundings = std::map<std::string, Rounding>;

/// Drops the rows of a part's basis that matter least, and says how to round its tensors, so that
/// the RMS change of each channel is within its `allowance`, in the channel's own unit. The band
/// widens by that change. `lags` are the distances between neighbouring nodes.
Roundings plan_rounding(OutputPart& part, const TrialQueries& queries,
                        std::vector<double> allowances, const std::vector<std::size_t>& lags);

}  // namespace ifc
