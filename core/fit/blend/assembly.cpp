#include "fit/blend/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/blend/blend_variance.hpp"
#include "fit/blend/description.hpp"
#include "fit/blend/unseen_doubt.hpp"
#include "fit/fidelity_doubt.hpp"
#include "fit/run_sample.hpp"
#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"
#include "numerics/symmetric_eigen.hpp"
#include "posterior/neural_member.hpp"
#include "posterior/staged/staged_member.hpp"

namespace ifc {
namespace {

/// What the basis may leave out, as a share of the mean square error.
constexpr double kDroppedShare = 0.02;

struct Truncation {
  Matrix<double> directions;  ///< (kept, components)
  /// The mean square of what they leave out of a standardised field.
  double dropped_square = 0;
};

/// The principal directions of the predicted fields, until the rest is small beside their error.
Truncation truncate_directions(const Blend& blend, std::span<const Matrix<double>> levels,
                               double error_square) {
  // A sum over the levels, so that the tolerance bounds what any one of them loses.
  Matrix<double> moments(blend.data.components, blend.data.components);
  for (const Matrix<double>& level : levels) {
    const Matrix<double> own = second_moments(divide_rows(level, blend.scales_of(level)));
    as_eigen(moments) += as_eigen(own);
  }
  const SymmetricEigen eigen = symmetric_eigen(moments);
  const double tolerance = std::clamp(kDroppedShare * error_square, 1e-12, 1e-5);
  std::size_t kept = moments.cols();
  double dropped = 0;
  while (kept > 1 && dropped + eigen.values[kept - 1] <= tolerance) {
    dropped += std::max(eigen.values[--kept], 0.0);
  }
  return {Matrix<double>(eigen.vectors.view().row_range(0, kept)),
          dropped / static_cast<double>(levels.size())};
}

/// Carries some of a set's columns to the model's scores.
struct Rotation {
  ConstView directions;
  std::size_t first_column = 0;

  [[nodiscard]] Matrix<double> operator()(ConstView rows, double weight = 1) const {
    return product(rows.col_range(first_column, directions.cols), directions,
                   {.transpose_b = true, .alpha = weight});
  }
  [[nodiscard]] std::vector<double> operator()(const std::vector<double>& row,
                                               double weight = 1) const {
    const Matrix<double> turned = (*this)(ConstView{row.data(), 1, row.size()}, weight);
    return {turned.values().begin(), turned.values().end()};
  }
  [[nodiscard]] StageFunctions operator()(StageFunctions functions, double weight = 1) const {
    for (Matrix<double>& step : functions.steps) step = (*this)(step, weight);
    return functions;
  }
};

std::shared_ptr<const Member> scaled_member(const Candidate& candidate, const Rotation& rotate,
                                            const FidelityCurve& curve) {
  const Targets& targets = candidate.source.set->targets();
  ScaledParts parts{curve, rotate(targets.origin, candidate.weight)};
  parts.constant_shape =
      rotate(targets.centre(Target::shape), candidate.fields.empty() ? candidate.weight : 0);
  for (const auto& [regression, weight] : candidate.log_sizes) {
    for (Matrix<double>& step :
         parts.log_sizes.emplace_back(regression->fit.parts.functions).steps) {
      as_eigen(step) *= weight;
    }
  }
  for (const auto& [regression, weight] : candidate.fields) {
    parts.shapes.push_back(rotate(regression->fit.parts.functions, candidate.weight * weight));
  }
  return make_scaled_member(std::move(parts));
}

/// Candidate k's share of each step.
std::vector<double> step_shares(const Blend& blend, std::size_t k) {
  std::vector<double> shares(blend.plan().stages.size(), blend.candidates[k].weight);
  for (std::size_t t = 0; k == 0 && t < blend.network.stages; ++t)
    shares[t] -= blend.network_weight();
  return shares;
}

void add_members(const Blend& blend, const FidelityCurve& curve, const Truncation& truncation,
                 BlendVariance variance, ResultBuilder& builder) {
  const Regression& carrier = variance_carrier(blend);
  const Rotation own{truncation.directions};
  StagedParts& parts = variance.parts;
  for (StageProcess& stage : parts.processes) stage.noise += truncation.dropped_square;
  parts.curve = curve;
  parts.shares.assign(curve.stages(), 0);
  if (carrier.target != Target::log_size) {
    parts.functions = own(std::move(parts.functions));
    for (StageProcess& stage : parts.processes) {
      if (!stage.centre.empty()) stage.centre = own(stage.centre);
    }
  }

  for (std::size_t k = 0; k < blend.candidates.size(); ++k) {
    const Candidate& candidate = blend.candidates[k];
    if (candidate.weight == 0) continue;
    const Rotation rotate{truncation.directions, candidate.source.first_column};
    if (candidate.is_scaled()) {
      builder.add_mean(scaled_member(candidate, rotate, curve));
    } else if (const Regression* field = candidate.fields[0].regression; field == &carrier) {
      parts.shares = step_shares(blend, k);
    } else {
      builder.add_mean(
          make_staged_member({curve, rotate(field->fit.parts.functions), step_shares(blend, k)}));
    }
  }
  if (blend.network_weight() > 0) {
    NeuralParts network = blend.network.parts;
    network.mean = own(network.mean, blend.network_weight());
    builder.add_mean(
        make_levelwise_member(make_neural_member(std::move(network)), curve, blend.network.stages));
  }
  builder.add(make_staged_member(std::move(parts)), std::move(variance.gain), variance.covariance);
  add_unseen_doubt(blend, variance.mean, builder);
}

}  // namespace

FitResult assemble_blend(const Blend& blend, const Ingredients& ingredients) {
  const TrainingSet& data = blend.data;
  const std::vector<Matrix<double>> levels =
      blend.levels_at(gather_rows(blend.plan().x, design_runs(data)));
  std::vector<Matrix<double>> steps = levels;
  for (std::size_t t = 1; t < steps.size(); ++t) as_eigen(steps[t]) -= as_eigen(levels[t - 1]);
  const CurveFit curve = fit_curve(blend.plan().curve, data, steps, ingredients);

  BlendVariance variance = calibrate_blend(blend);
  const Truncation truncation =
      truncate_directions(blend, levels, std::min(left_out_square(blend), variance.mean));
  const Matrix<float> mixture(truncation.directions.view());
  ResultBuilder builder(data, {product(mixture.view(), data.basis_view())}, truncation.directions);
  add_members(blend, curve.curve, truncation, std::move(variance), builder);
  for (std::size_t t = 1; t < steps.size(); ++t) {
    const std::vector<double> scales = blend.scales_of(levels[t]);
    add_step_doubt(curve, t, divide_rows(steps[t], scales), divide_rows(steps[t - 1], scales),
                   builder);
  }

  FitResult result = std::move(builder).finish();
  if (blend.is_relative()) {
    const double unit = blend.targets().typical_size;
    result.posterior.sizes = {Rotation{truncation.directions}(blend.targets().origin), unit,
                              blend.least_size()};
  }
  result.order = curve.order;
  result.has_limit = curve.converges;
  result.rank = blend.network_weight() > 0 ? blend.network.parts.latent.shape.rank : 0;
  result.made_of = describe_blend(blend, curve);
  return result;
}

}  // namespace ifc
