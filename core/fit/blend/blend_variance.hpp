#pragma once

#include "fit/blend/blend.hpp"

namespace ifc {

/// The blend's covariance at its levels, per unit of Blend::scales_of() squared. One regression's
/// variance gives its course over the inputs, and the blend's own errors give its size.
struct BlendVariance {
  StagedParts parts;  ///< The carrier's, calibrated.
  SpacingTable gain;
  Matrix<double> covariance;  ///< Over the part's components.
  double mean = 0;            ///< Over the inputs' ranges, at the finest level.
};

/// The one of the part's own regressions that accounts for the most of the blend's error.
Regression& variance_carrier(const Blend& blend);

/// The mean square of the blend's left-out errors, summed over the stages.
double left_out_square(const Blend& blend);

BlendVariance calibrate_blend(const Blend& blend);

}  // namespace ifc
