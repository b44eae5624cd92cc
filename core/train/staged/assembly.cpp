#include "train/staged/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numerics/dense.hpp"
#include "numerics/eigen.hpp"
#include "numerics/symmetric_eigen.hpp"
#include "posterior/levelwise_member.hpp"
#include "support/message.hpp"
#include "train/fidelity_doubt.hpp"
#include "train/run_sample.hpp"

namespace ifc {
namespace {

using Steps = std::vector<Matrix<double>>;

/// Each stage's step of the blend at the design's inputs, (runs, components).
Steps blended_steps(const TrainingSet& data, const StagePlan& plan, const StagedParts& parts,
                    const NetworkShare& network) {
  const std::vector<std::size_t> runs = design_runs(data);
  Matrix<double> points(runs.size(), plan.kernel.point_size());
  Matrix<double> h(runs.size(), parts.functions.feature_count());
  parts.functions.evaluate_features(gather_rows(plan.x, runs), points, h);
  Steps steps;
  for (const Matrix<double>& weights : parts.functions.steps) {
    steps.push_back(product(h.view().col_range(0, weights.rows()), weights,
                            {.alpha = parts.shares[steps.size()]}));
  }
  if (network.stages == 0) return steps;

  const Matrix<double> x = gather_rows(data.x_view(), runs);
  const auto member = make_neural_member(network.parts);
  const auto evaluator = member->evaluator(runs.size());
  for (std::size_t t = 0; t < network.stages; ++t) {
    evaluator->add_mean(x, parts.curve.spacings[t], network.share, steps[t]);
    if (t > 0) evaluator->add_mean(x, parts.curve.spacings[t - 1], -network.share, steps[t]);
  }
  return steps;
}

struct Truncation {
  Matrix<double> directions;  ///< (kept, components)
  /// The mean square of what they leave out of a standardised field.
  double dropped_square = 0;
};

/// The principal directions of the predicted fields, until the rest is small beside their error.
Truncation truncate_directions(const Steps& steps, double error_square) {
  // A sum over the stages, so that the tolerance bounds what any one of them loses.
  Matrix<double> field(steps.front().rows(), steps.front().cols());
  Matrix<double> moments(field.cols(), field.cols());
  for (const Matrix<double>& step : steps) {
    as_eigen(field) += as_eigen(step);
    const Matrix<double> own = second_moments(field);
    as_eigen(moments) += as_eigen(own);
  }
  const SymmetricEigen eigen = symmetric_eigen(moments);
  const double tolerance = std::clamp(0.01 * error_square, 1e-12, 1e-5);
  std::size_t kept = field.cols();
  double dropped = 0;
  while (kept > 1 && dropped + eigen.values[kept - 1] <= tolerance) {
    dropped += std::max(eigen.values[--kept], 0.0);
  }
  return {Matrix<double>(eigen.vectors.view().row_range(0, kept)),
          dropped / static_cast<double>(steps.size())};
}

void rotate_onto(const Matrix<double>& directions, StagedParts& parts) {
  for (Matrix<double>& weights : parts.functions.steps) {
    weights = product(weights, directions, {.transpose_b = true});
  }
  for (StageProcess& stage : parts.processes) {
    if (stage.centre.empty()) continue;
    const Matrix<double> centre = product(ConstView{stage.centre.data(), 1, stage.centre.size()},
                                          directions, {.transpose_b = true});
    stage.centre.assign(centre.values().begin(), centre.values().end());
  }
}

/// `rounding` is the variance that storing the model adds.
void scale_variances(const Calibration& calibration, double rounding, StagedParts& parts) {
  for (std::size_t t = 0; t < parts.processes.size(); ++t) {
    StageProcess& stage = parts.processes[t];
    for (double* variance :
         {&stage.bell, &stage.constant, &stage.linear, &stage.field, &stage.step, &stage.noise}) {
      *variance *= calibration.gains[t] * parts.shares[t];
    }
    stage.noise += rounding;
  }
}

std::vector<std::string> describe_stages(const StagedParts& parts, const CurveFit& curve) {
  const std::size_t stages = parts.curve.stages();
  const std::size_t centres =
      parts.functions.feature_count() - 1 - parts.functions.features[0].kernel.inputs();
  std::string regression = message("kernel regression on ", centres, " centres");
  if (parts.curve.spacing_is_input) return {regression + ", with the mesh as an input"};
  if (stages == 1) return {regression};
  regression += message(", in ", stages, " stages");
  if (curve.order) return {regression, "Richardson extrapolation, at a fitted order"};
  return {regression, "Richardson extrapolation, though the levels show no clear order"};
}

std::string describe_network(const NetworkShare& network, std::size_t stages) {
  if (!network.tried) return "no neural ODE";
  if (network.stages == 0)
    return "no neural ODE: one was trained, but held-out runs did not favour it";
  return message("a neural ODE of rank ", network.parts.latent.shape.rank, ", with ",
                 std::round(100 * network.share), "% of the weight in ", network.stages, " of the ",
                 stages, " stages");
}

}  // namespace

FitResult assemble_blend(const TrainingSet& data, FittedStages stages, const NetworkShare& network,
                         const Ingredients& ingredients) {
  StagedParts& parts = stages.parts;
  std::fill_n(parts.shares.begin(), network.stages, 1 - network.share);
  const Steps steps = blended_steps(data, *stages.plan, parts, network);
  const CurveFit curve = fit_curve(parts.curve, steps, ingredients);
  parts.curve = curve.curve;

  const auto [directions, dropped_square] =
      truncate_directions(steps, network.error_ratio * stages.left_out_square);
  rotate_onto(directions, parts);
  const Calibration calibration = calibrate(stages.errors, LeftOut::after_choosing, data);
  constexpr double kFloatRounding = 1e-13;
  scale_variances(calibration, kFloatRounding + dropped_square, parts);
  std::vector<std::string> made_of = describe_stages(parts, curve);

  const Matrix<float> mixture(directions.view());
  ResultBuilder builder(data, {product(mixture.view(), data.basis_view())}, directions);
  builder.add(make_staged_member(std::move(parts)), SpacingTable::constant(1),
              calibration.covariance);
  if (network.stages > 0) {
    NeuralParts own = network.parts;
    own.mean = product(own.mean, directions, {.transpose_b = true, .alpha = network.share});
    builder.add(
        make_levelwise_member(make_neural_member(std::move(own)), curve.curve, network.stages),
        network.gain, network.covariance);
  }
  add_fidelity_doubt(curve, steps, builder);

  FitResult result = std::move(builder).finish();
  result.order = curve.order;
  result.rank = network.parts.latent.shape.rank;
  result.made_of = std::move(made_of);
  result.made_of.push_back(describe_network(network, steps.size()));
  return result;
}

}  // namespace ifc
