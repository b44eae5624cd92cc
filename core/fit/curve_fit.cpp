#include "fit/curve_fit.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

/// A negative order is a field that grows without bound.
constexpr double kLowestOrder = -8;
constexpr double kHighestOrder = 16;
/// Any slower, and halving the error takes a mesh a million times as fine.
constexpr double kSlowestOrder = 0.05;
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
  constexpr std::size_t kMaxPoints = 16;
  constexpr std::size_t kMaxNodes = 8192;
  const std::size_t points = std::min(step.rows, kMaxPoints);
  const std::size_t stride = 1 + 2 * (data.outputs / (2 * kMaxNodes));
  Matrix<float> basis(data.components, (data.outputs + stride - 1) / stride);
  for (std::size_t k = 0; k < basis.rows(); ++k) {
    for (std::size_t j = 0; j < basis.cols(); ++j) basis(k, j) = data.basis_view()(k, j * stride);
  }
  const auto at_nodes = [&](ConstView scores) {
    return Matrix<double>(product<float>(Matrix<float>(scores.row_range(0, points)), basis).view());
  };
  const Matrix<double> earlier = at_nodes(before), later = at_nodes(step);
  std::vector<double> squares(basis.cols()), products(basis.cols());
  for (std::size_t n = 0; n < points; ++n) {
    kernels::add_entry_products(1, earlier.row(n), earlier.row(n), squares);
    kernels::add_entry_products(1, earlier.row(n), later.row(n), products);
  }
  double sum = 0, sizes = 0;
  for (std::size_t j = 0; j < squares.size(); ++j) {
    sizes += std::sqrt(squares[j]);
    sum += squares[j] > 0 ? products[j] / std::sqrt(squares[j]) : 0;
  }
  return sizes > 0 ? sum / sizes : 0;
}

/// From 1 for a step that the one before foretells, to 0 for one that is twice too irregular.
double regularity(double unexplained) {
  return std::max(1 - unexplained / (2 * kIrregularShare), 0.0);
}

/// Most schemes have a whole order, and a fitted one differs from it through the next term of the
/// error. So one near a whole number moves towards it, and the parabola takes up the difference.
void favour_whole_order(double unexplained, FidelityCurve& curve) {
  double& order = curve.orders.back();
  const double whole = std::max(std::round(order), 1.0);
  if (std::abs(order - whole) > kOrderShift) return;
  const double pull = regularity(unexplained);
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
               .unexplained = std::vector<double>(stages, kIrregularShare)};
  curve.orders.assign(stages, kAssumedOrder);
  for (std::size_t t = 2; t < stages; ++t) {
    if (!(gram(t, t) > 0 && gram(t - 1, t - 1) > 0)) continue;
    fit.ratios[t] = std::max(gram(t, t - 1), 0.0) / gram(t - 1, t - 1);
    fit.unexplained[t] = 1 - fit.ratios[t] * gram(t, t - 1) / gram(t, t);
    if (!ingredients.fitted_order) continue;
    // A low order sums many more steps like the last, so it counts only as far as they are alike.
    const double order =
        order_for_ratio(curve.spacings, t, nodewise_ratio(data, steps[t], steps[t - 1]));
    curve.orders[t] = std::lerp(order, std::max(order, 1.0), 1 - regularity(fit.unexplained[t]));
  }
  if (stages >= 3) {
    curve.orders[1] = curve.orders[2];
    fit.unexplained[1] = fit.unexplained[2];
    const double order = curve.orders.back();
    fit.converges = order > kSlowestOrder;
    if (fit.unexplained.back() < kIrregularShare && fit.converges && order < kHighestOrder / 2)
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
