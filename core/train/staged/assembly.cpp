#include "train/staged/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"
#include "numerics/symmetric_eigen.hpp"
#include "train/run_sample.hpp"
#include "train/staged/band_fit.hpp"
#include "train/staged/curve_fit.hpp"

namespace ifc {
namespace {

using Steps = std::vector<Matrix<double>>;

/// Enough training inputs to show every direction that the predictions span.
std::vector<std::size_t> design_runs(const TrainingSet& data) {
  std::vector<std::size_t> runs = interleaved_runs(data.tiers, 0);
  runs.resize(std::min(runs.size(), std::max<std::size_t>(64, 3 * data.components / 2)));
  return runs;
}

/// Each stage's step at those inputs, (runs, components).
Steps kernel_steps(const StagePlan& plan, const StageFunctions& functions,
                   std::span<const std::size_t> runs) {
  Matrix<double> x(runs.size(), plan.x.cols());
  gather_rows(plan.x, runs, x);
  Matrix<double> points(runs.size(), plan.kernel.point_size());
  Matrix<double> h(runs.size(), functions.steps.back().rows());
  functions.evaluate_features(x, points, h);
  Steps steps;
  for (const Matrix<double>& weights : functions.steps) {
    kernels::multiply(h.view().col_range(0, weights.rows()), weights,
                      steps.emplace_back(runs.size(), weights.cols()));
  }
  return steps;
}

/// Turns the network's outputs into its share of the scores.
double network_gain(const TrainingSet& data, const NetworkShare& network) {
  return network.share / std::sqrt(static_cast<double>(data.components));
}

void add_network_steps(const TrainingSet& data, const FidelityCurve& curve,
                       const NetworkShare& network, std::span<const std::size_t> runs,
                       Steps& steps) {
  Matrix<double> x(runs.size(), data.inputs);
  gather_rows(data.x_view(), runs, x);
  const std::unique_ptr<Evaluator> evaluator = network.network->evaluator(runs.size());
  Matrix<float> outputs(runs.size(), data.components);
  const double gain = network_gain(data, network);
  for (std::size_t t = 0; t < network.stages; ++t) {
    evaluator->evaluate(x, curve.spacings[t], outputs);
    const Matrix<double> field(outputs.view());
    kernels::axpy(gain, field.values(), steps[t].values());
    if (t + 1 < network.stages) kernels::axpy(-gain, field.values(), steps[t + 1].values());
  }
}

struct Truncation {
  Matrix<double> directions;  ///< (kept, components)
  /// The mean square of what they leave out of a standardised field.
  double dropped_square = 0;
};

/// The principal directions of the predicted fields, until the rest is small beside their error.
Truncation truncate_directions(const Steps& steps, double error_square) {
  const std::size_t components = steps.front().cols();
  // A sum over the stages, so that the tolerance bounds what any one of them loses.
  Matrix<double> moments(components, components);
  Matrix<double> field(steps.front().rows(), components);
  for (const Matrix<double>& step : steps) {
    kernels::axpy(1, step.values(), field.values());
    kernels::multiply(
        field, field, moments,
        {.transpose_a = true, .alpha = 1 / static_cast<double>(field.rows()), .beta = 1});
  }
  const SymmetricEigen eigen = symmetric_eigen(moments);
  const double tolerance = std::clamp(0.01 * error_square, 1e-12, 1e-5);
  std::size_t kept = components;
  double dropped = 0;
  while (kept > 1 && dropped + eigen.values[kept - 1] <= tolerance)
    dropped += std::max(eigen.values[--kept], 0.0);
  return {Matrix<double>(eigen.vectors.view().row_range(0, kept)),
          dropped / static_cast<double>(steps.size())};
}

/// Expresses the model in those directions, and forms their basis.
void rotate_onto(const Matrix<double>& directions, const TrainingSet& data,
                 const NetworkShare& network, GpodeParts& parts) {
  for (Matrix<double>& weights : parts.stages.steps) {
    Matrix<double> rotated(weights.rows(), directions.rows());
    kernels::multiply(weights, directions, rotated, {.transpose_b = true});
    weights = std::move(rotated);
  }
  parts.basis = Matrix<float>(directions.rows(), data.outputs);
  kernels::multiply(Matrix<float>(directions.view()), data.basis_view(), parts.basis);
  if (!network.network) return;
  parts.network = network.network;
  parts.network_stages = static_cast<double>(network.stages);
  parts.network_mix = Matrix<float>(directions.cols(), directions.rows());
  const double gain = network_gain(data, network);
  for (std::size_t k = 0; k < directions.rows(); ++k) {
    for (std::size_t i = 0; i < directions.cols(); ++i)
      parts.network_mix(i, k) = static_cast<float>(gain * directions(k, i));
  }
}

}  // namespace

GpodeResult assemble(const TrainingSet& data, const StagedFit& stages, const NetworkShare& network,
                     const Ingredients& ingredients) {
  if (!stages.ended()) {
    StagedFit hurried = stages;
    hurried.hurry();
    return assemble(data, hurried, network, ingredients);
  }
  GpodeParts parts{.stages = stages.functions()};
  for (std::size_t t = 0; t < network.stages; ++t) {
    for (double& weight : parts.stages.steps[t].values()) weight *= 1 - network.share;
  }
  const std::vector<std::size_t> runs = design_runs(data);
  Steps steps = kernel_steps(stages.plan(), parts.stages, runs);
  if (network.network) add_network_steps(data, stages.plan().curve, network, runs, steps);

  const CurveFit curve = fit_curve(stages.plan().curve, steps, ingredients);
  parts.curve = curve.curve;
  Band band = fit_band(data, stages, curve, steps, network);
  const Truncation truncation =
      truncate_directions(steps, network.error_ratio * left_out_square(stages.evidence()));
  band.floor += truncation.dropped_square;
  rotate_onto(truncation.directions, data, network, parts);
  return {make_gpode(std::move(parts)), std::move(band), curve.order, network.network != nullptr};
}

}  // namespace ifc
