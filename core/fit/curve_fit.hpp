#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fit/training_set.hpp"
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
  /// False where the steps do not shrink, so that they sum to no limit.
  bool converges = true;
};

/// Step t over step t - 1, for an error proportional to s^order. It falls as the order rises.
double step_ratio(std::span<const double> spacings, std::size_t t, double order);
double order_for_ratio(std::span<const double> spacings, std::size_t t, double ratio);

/// Richardson's estimate, as a regression: the order is the one at which a step is the observed
/// multiple of the step before. Where steps are unrelated that multiple is near zero and the order
/// high, so the curve stays by the finer stage and does not extrapolate noise.
///
/// `steps` holds each stage's step on one spread of inputs, (points, the training set's
/// components).
CurveFit fit_curve(FidelityCurve curve, const TrainingSet& data,
                   std::span<const Matrix<double>> steps, const Ingredients& ingredients);

}  // namespace ifc
