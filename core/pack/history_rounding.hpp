#pragma once

#include "pack/part_rounding.hpp"

namespace ifc {

/// As plan_rounding, for a part with a history. Its amplitudes and its modes share the tolerance,
/// and the modes take theirs of `band`, which is in physical units.
Roundings plan_history_rounding(OutputPart& part, const TrialQueries& queries, double tolerance,
                                double band, const std::vector<std::size_t>& lags);

}  // namespace ifc
