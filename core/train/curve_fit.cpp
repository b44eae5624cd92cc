#include "train/curve_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

constexpr double kLowestOrder = 0.5;
constexpr double kHighestOrder = 16;
/// Two levels cannot show an order. If the truth is lower, this one still moves the right way.
constexpr double kAssumedOrder = 2;

/// Step t over step t - 1, for an error proportional to s^order. It falls as the order rises.
double step_ratio(std::span<const double> spacings, std::size_t t, double order) {
  return (1 - std::pow(spacings[t] / spacings[t - 1], order)) /
         (std::pow(spacings[t - 2] / spacings[t - 1], order) - 1);
}

double order_for_ratio(std::span<const double> spacings, std::size_t t, double ratio) {
  double low = kLowestOrder;
  double high = kHighestOrder;
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (low + high) / 2;
    (step_ratio(spacings, t, middle) > ratio ? low : high) = middle;
  }
  return low;
}

/// The share of the parabola through the three stages before the last that best foretells the last.
double fit_curvature(const FidelityCurve& curve, const Matrix<double>& gram) {
  const std::size_t t = curve.stages() - 1;
  const auto [a, b] = curve.bend(t - 1, curve.orders[t], curve.spacings[t]);
  const double ratio = step_ratio(curve.spacings, t, curve.orders[t]);
  const double gain = a * (gram(t, t - 2) - ratio * gram(t - 1, t - 2)) +
                      b * (gram(t, t - 1) - ratio * gram(t - 1, t - 1));
  const double square =
      a * a * gram(t - 2, t - 2) + 2 * a * b * gram(t - 1, t - 2) + b * b * gram(t - 1, t - 1);
  return square > 0 ? std::clamp(gain / square, 0.0, 1.0) : 0;
}

}  // namespace

CurveFit fit_curve(FidelityCurve curve, std::span<const Matrix<double>> steps,
                   const Ingredients& ingredients) {
  const std::size_t stages = curve.stages();
  Matrix<double> gram(stages, stages);
  for (std::size_t a = 0; a < stages; ++a) {
    for (std::size_t b = 0; b < stages; ++b)
      gram(a, b) = kernels::dot(steps[a].values(), steps[b].values());
  }
  CurveFit fit{.ratios = std::vector<double>(stages),
               .unexplained = std::vector<double>(stages, 0.25)};
  curve.orders.assign(stages, kAssumedOrder);
  for (std::size_t t = 2; t < stages; ++t) {
    if (!(gram(t, t) > 0 && gram(t - 1, t - 1) > 0)) continue;
    fit.ratios[t] = std::max(gram(t, t - 1), 0.0) / gram(t - 1, t - 1);
    fit.unexplained[t] = 1 - fit.ratios[t] * gram(t, t - 1) / gram(t, t);
    if (ingredients.fitted_order)
      curve.orders[t] = order_for_ratio(curve.spacings, t, fit.ratios[t]);
  }
  if (stages >= 3) {
    curve.orders[1] = curve.orders[2];
    fit.unexplained[1] = fit.unexplained[2];
    const double order = curve.orders.back();
    if (fit.unexplained.back() < 0.25 && fit.ratios.back() > 0 && order > kLowestOrder &&
        order < kHighestOrder / 2)
      fit.order = order;
  }
  if (stages >= 2) curve.coarse_share = 1 - fit.unexplained[1];
  if (stages >= 4 && fit.order && ingredients.fitted_order)
    curve.curvature = fit_curvature(curve, gram);
  fit.curve = std::move(curve);
  return fit;
}

}  // namespace ifc
