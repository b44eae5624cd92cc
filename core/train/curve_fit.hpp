#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ifc/train.hpp"
#include "numerics/matrix.hpp"
#include "posterior/staged/fidelity_curve.hpp"

namespace ifc {

struct CurveFit {
  FidelityCurve curve;
  /// For each stage from the third, the multiple of the step before that comes closest to its step.
  std::vector<double> ratios;
  /// For each stage, the share of its step's square that the curve could not have foreseen.
  std::vector<double> unexplained;
  /// The last stage's order, where its step follows the one before well enough to tell.
  std::optional<double> order;
};

/// Richardson's estimate, as a regression: the order is the one at which a step is the observed
/// multiple of the step before. Where steps are unrelated that multiple is near zero and the order
/// high, so the curve stays by the finer stage and does not extrapolate noise.
///
/// `steps` holds each stage's step, (points, components), on one spread of inputs.
CurveFit fit_curve(FidelityCurve curve, std::span<const Matrix<double>> steps,
                   const Ingredients& ingredients);

}  // namespace ifc
