#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/rounding.hpp"
#include "model/model_parts.hpp"

namespace ifc {

/// By the names of the tensors.
using Roundings = std::map<std::string, Rounding>;

/// Where the effect of rounding is measured: at each of these runs, at each of these spacings.
struct TrialQueries {
  const Encoding& encoding;
  Matrix<double> x;
  std::vector<double> spacings;   ///< The finest level's is first.
  std::size_t spread = x.rows();  ///< The first so many runs are spread over the ranges.
};

/// How far a channel may move at a query, as an RMS over its nodes.
struct Allowance {
  double tolerance;  ///< As a share of its RMS deviation.
  double least = 0;  ///< In physical units.
  double most = HUGE_VAL;
};

/// Drops the rows of a part's basis that matter least, and says how to round its tensors, so that
/// every query keeps within its allowance. The band widens by that. `lags` are the distances
/// between neighbouring nodes.
Roundings plan_rounding(OutputPart& part, const TrialQueries& queries, const Allowance& allowance,
                        const std::vector<std::size_t>& lags);

/// A warp's map, or a clock, takes this share of the tolerance.
inline constexpr double kShareForMap = 1.0 / 16;

/// The same for a part with a history. Its amplitudes and its modes share the tolerance, and the
/// modes take theirs of `band`, which is in physical units.
Roundings plan_history_rounding(OutputPart& part, const TrialQueries& queries, double tolerance,
                                double band, const std::vector<std::size_t>& lags);

}  // namespace ifc
