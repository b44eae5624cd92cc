#include "fit/curve_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// A negative order is a field that grows without bound.
constexpr double kLowestOrder = -8;
constexpr double kHighestOrder = 16;
/// Any slower, and halving the error takes a mesh a million times as fine.
constexpr double kSlowestOrder = 0.05;
/// Two levels cannot show an order. If the truth is lower, this one still moves the right way.
constexpr double kAssumedOrder = 2;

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

/// <d_t, d_t-1> / <d_t-1, d_t-1>, with each node weighed by 1 / |d_t-1| there. A few singular nodes
/// converge slowly, and would rule plain squares.
double nodewise_ratio(const TrainingSet& data, ConstView step, ConstView before) {
  constexpr std::size_t kMostPoints = 16;
  constexpr std::size_t kMostNodes = 8192;
  const std::size_t points = std::min(step.rows, kMostPoints);
  const std::size_t stride = 1 + 2 * (data.outputs / (2 * kMostNodes));
  const auto basis =
      to_matrix(as_eigen(data.basis_view())(Eigen::all, Eigen::seq(0, Eigen::last, stride)));
  const auto at_nodes = [&](ConstView scores) -> Eigen::ArrayXXd {
    const Matrix<float> fields = product<float>(Matrix<float>(scores.row_range(0, points)), basis);
    return as_eigen(fields).cast<double>();
  };
  const Eigen::ArrayXXd earlier = at_nodes(before);
  const Eigen::ArrayXd sizes = earlier.matrix().colwise().norm();
  const Eigen::ArrayXd products = (at_nodes(step) * earlier).colwise().sum();
  return sizes.sum() > 0 ? (sizes > 0).select(products / sizes, 0).sum() / sizes.sum() : 0;
}

/// Most schemes have a whole order, and a fitted one differs from it through the next term of the
/// error. So one near a whole number moves towards it, and the parabola takes up the difference.
void favour_whole_order(double unexplained, FidelityCurve& curve) {
  constexpr double kNearOrder = 0.3;
  constexpr double kFarOrder = 0.4;
  double& order = curve.orders.back();
  const double whole = std::max(std::round(order), 1.0);
  const double nearness =
      std::clamp((kFarOrder - std::abs(order - whole)) / (kFarOrder - kNearOrder), 0.0, 1.0);
  const double pull = nearness * std::max(1 - 2 * unexplained, 0.0);
  order = std::lerp(order, whole, pull);
  curve.curvature = pull;
}

}  // namespace

double step_ratio(std::span<const double> spacings, std::size_t t, double order) {
  return (1 - std::pow(spacings[t] / spacings[t - 1], order)) /
         (std::pow(spacings[t - 2] / spacings[t - 1], order) - 1);
}

double order_for_ratio(std::span<const double> spacings, std::size_t t, double ratio) {
  double low = kLowestOrder;
  double high = kHighestOrder;
  // These ends keep the middle off zero itself, where a power law turns into a logarithm.
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (low + high) / 2;
    (step_ratio(spacings, t, middle) > ratio ? low : high) = middle;
  }
  return low;
}

CurveFit fit_curve(FidelityCurve curve, const TrainingSet& data,
                   std::span<const Matrix<double>> steps, const Ingredients& ingredients) {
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
    if (!ingredients.fitted_order) continue;
    // A low order sums many more steps like the last, so it counts only as far as they are alike.
    const double order =
        order_for_ratio(curve.spacings, t, nodewise_ratio(data, steps[t], steps[t - 1]));
    curve.orders[t] = std::lerp(order, std::max(order, 1.0), std::min(2 * fit.unexplained[t], 1.0));
  }
  if (stages >= 3) {
    curve.orders[1] = curve.orders[2];
    fit.unexplained[1] = fit.unexplained[2];
    const double order = curve.orders.back();
    fit.converges = order > kSlowestOrder;
    if (fit.unexplained.back() < 0.25 && fit.converges && order < kHighestOrder / 2)
      fit.order = order;
  }
  if (stages >= 2) curve.coarse_share = 1 - fit.unexplained[1];
  if (fit.order && ingredients.fitted_order) {
    favour_whole_order(fit.unexplained.back(), curve);
    if (stages >= 4) curve.curvature = std::max(curve.curvature, fit_curvature(curve, gram));
  }
  fit.curve = std::move(curve);
  return fit;
}

}  // namespace ifc
