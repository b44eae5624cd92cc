#include "train/staged/band_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "numerics/pivoted_cholesky.hpp"

namespace ifc {
namespace {

/// moments += weight times the mean of r^T r over the rows r.
void add_moments(double weight, const Matrix<double>& rows, View moments) {
  kernels::multiply(
      rows, rows, moments,
      {.transpose_a = true, .alpha = weight / static_cast<double>(rows.rows()), .beta = 1});
}

/// The mean square at each node of fields whose scores have these second moments.
std::vector<float> node_squares(const Matrix<double>& moments, ConstFloatView basis) {
  constexpr double kNegligibleShare = 1e-6;
  constexpr std::size_t kNodeBlock = 512;
  const std::size_t size = moments.rows();
  std::vector<double> remaining(size);
  for (std::size_t k = 0; k < size; ++k) remaining[k] = moments(k, k);
  const double tolerance =
      kNegligibleShare * std::accumulate(remaining.begin(), remaining.end(), 0.0);
  Matrix<double> root(size, size);
  std::vector<std::size_t> pivots(size);
  const std::size_t rank = pivoted_cholesky(
      [&](std::size_t k, std::span<double> row) { std::copy_n(&moments(k, 0), size, row.begin()); },
      tolerance, remaining, root, pivots);

  std::vector<float> squares(basis.cols);
  const Matrix<float> scores(root.view().row_range(0, rank));
  Matrix<float> fields(rank, kNodeBlock);
  for (std::size_t first = 0; rank > 0 && first < basis.cols; first += kNodeBlock) {
    const std::size_t count = std::min(kNodeBlock, basis.cols - first);
    kernels::multiply(scores, basis.col_range(first, count), fields.view().col_range(0, count));
    for (std::size_t k = 0; k < rank; ++k) {
      for (std::size_t j = 0; j < count; ++j) squares[first + j] += fields(k, j) * fields(k, j);
    }
  }
  return squares;
}

InputSpread fit_input_spread(const StagePlan& plan, const StageEvidence& stage, double gain) {
  const auto& variances = stage.prior().variances;
  // The kernel stands in for the terms that need the coarser stages.
  double kernel = stage.prior().kernel_variance();
  for (std::size_t k = 0; k < stage.sample().regressors; ++k) kernel += variances[kField + k];
  const double total = kernel + variances[kConstant] + variances[kLinear];
  const auto runs = static_cast<double>(stage.sample().x.rows());
  // A few runs cannot rule out a slope, so the band grows away from them whatever the prior says.
  const double linear = variances[kLinear] + 4 * (total + variances[kNoise]) / (runs * runs);
  InputSpread spread({stage.prior().kernel, stage.sample().x},
                     {variances[kConstant], linear * plan.linear_scale, kernel,
                      variances[kNoise] + 1e-11 * (total + linear), 1, stage.prior().shares[0],
                      stage.prior().shares[1]});

  const Matrix<double> errors = stage.left_out_errors();
  const std::vector<double> expected = spread.left_out_variances();

  double ratio = 0;
  for (std::size_t n = 0; n < errors.rows(); ++n) {
    ratio += kernels::dot(errors.row(n), errors.row(n)) /
             (expected[n] + stage.sample().carried(n, n)) / runs;
  }
  // A few runs can all be foretold well by luck, so the ratio is drawn towards a typical one. Luck
  // has its limits: where the learned features are exact, the ratio really is tiny.
  constexpr double kTypicalRatio = 0.3;
  constexpr double kTypicalWeight = 3;
  constexpr double kMostLuck = 100;
  const double typical = std::min(kTypicalRatio, kMostLuck * ratio);
  ratio = (runs * ratio + kTypicalWeight * typical) / (runs + kTypicalWeight);
  // The prior was chosen on these same runs, which flatters their errors.
  spread.set_gain(gain * ratio * (1.5 + 7 / runs));
  return spread;
}

/// Where the errors lie, with a mean near 1. A few fine runs show it poorly, so the stage before
/// helps.
std::vector<float> input_profile(const TrainingSet& data, std::span<const StageEvidence> stages) {
  constexpr double kBorrowed = 0.4;
  Matrix<double> moments(data.components, data.components);
  const double total = left_out_square(stages);
  if (!(total > 0)) return std::vector<float>(data.outputs, 1);
  for (std::size_t t = 0; t < stages.size(); ++t) {
    const Matrix<double> errors = stages[t].left_out_errors();
    const double square = stages[t].left_out_square();
    if (!(square > 0)) continue;
    const double borrowed = t + 2 == stages.size() ? kBorrowed : 0;
    add_moments((1 / total + borrowed / square) / (stages.size() > 1 ? 1 + kBorrowed : 1), errors,
                moments);
  }
  // The rest is spread like the fields' own variation, so that no node that varies goes without.
  const double spread = 0.3 / static_cast<double>(data.runs);
  kernels::multiply(data.scores_view(), data.scores_view(), moments,
                    {.transpose_a = true, .alpha = spread, .beta = 1});
  return node_squares(moments, data.basis_view());
}

/// Variances in units of what the curve could not have foreseen of step t: none at the stages,
/// most midway, and growing beyond the ends.
Matrix<double> spacing_knots(const CurveFit& fit, std::size_t t) {
  constexpr double kMidway = 0.15;
  const std::vector<double>& s = fit.curve.spacings;
  std::vector<double> knots;
  if (t + 1 == s.size()) {
    for (const double share : {0.0, 0.5}) {
      const double reach = fit.curve.advance(t, share * s[t]) - 1;
      knots.insert(knots.end(), {share * s[t], kMidway * (1 - share) + 2 * reach * reach});
    }
  }
  knots.insert(knots.end(), {s[t], 0, (s[t] + s[t - 1]) / 2, kMidway, s[t - 1], 0});
  if (t == 1) {
    // One more step of the same size coarser, and then two, are each as uncertain as they are long.
    const double whole = 1 / std::max(fit.unexplained[t], 0.1);
    knots.insert(knots.end(), {2 * s[0] - s[1], whole, 3 * s[0] - 2 * s[1], 4 * whole});
  }
  return Matrix<double>(ConstView{knots.data(), knots.size() / 2, 2});
}

SpacingSpread fit_spacing_spread(const TrainingSet& data, const CurveFit& fit,
                                 std::span<const Matrix<double>> steps, std::size_t t) {
  // Even a step that was foretold perfectly leaves this much doubt about its neighbourhood.
  constexpr double kLeastDoubt = 0.01;
  Matrix<double> moments(data.components, data.components);
  if (t >= 2) {
    Matrix<double> surprise = steps[t];
    kernels::axpy(-fit.ratios[t], steps[t - 1].values(), surprise.values());
    add_moments(1, surprise, moments);
  }
  add_moments(kLeastDoubt + (t >= 2 ? 0 : fit.unexplained[t]), steps[t], moments);
  return {spacing_knots(fit, t), node_squares(moments, data.basis_view())};
}

}  // namespace

Band fit_band(const TrainingSet& data, const StagedFit& fit, const CurveFit& curve,
              std::span<const Matrix<double>> steps, const NetworkShare& network) {
  const std::span<const StageEvidence> stages = fit.evidence();
  // Fields are stored and multiplied as floats.
  constexpr double kFloatRounding = 1e-13;
  Band band{.curve = curve.curve, .floor = kFloatRounding, .profile = input_profile(data, stages)};
  for (std::size_t t = 0; t < stages.size(); ++t) {
    // The ratio comes from a few runs, so only part of the gain is believed.
    const double gain = t < network.stages ? std::pow(network.error_ratio, 0.7) : 1;
    band.stages.push_back(fit_input_spread(fit.plan(), stages[t], gain));
    if (t > 0) band.spacings.push_back(fit_spacing_spread(data, curve, steps, t));
  }
  return band;
}

}  // namespace ifc
