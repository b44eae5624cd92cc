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

/// Fields are floats, which hold no more than this of what their scores add.
inline constexpr double kFloatResolution = 1e-7;

/// Rounds the roots of `variances`, in a few steps to each channel's typical one.
Rounding deviation_rounding(const std::vector<float>& variances, std::size_t channels,
                            const std::vector<std::size_t>& lags);

/// A power of two leaves round numbers, such as those on a wall, exactly as they were.
double binary_scale(double least);

}  // namespace ifc
