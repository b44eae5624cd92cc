#include <Eigen/Cholesky>
#include <catch2/catch.hpp>
#include <cmath>
#include <utility>
#include <vector>

#include "fit/curve_fit.hpp"
#include "fit/regression/hand_set_stages.hpp"
#include "kernels/kernels.hpp"
#include "support/gradient_check.hpp"
#include "support/random_matrix.hpp"
#include "support/reference_algebra.hpp"

namespace ifc::testing {
namespace {

using Dense = Matrix<double>;

Dense product_of(ConstView a, ConstView b, bool transpose_b = false) {
  Dense c(a.rows, transpose_b ? b.rows : b.cols);
  kernels::multiply(a, b, c, {.transpose_b = transpose_b});
  return c;
}

/// The field so far at every run, and the covariance of its error, by the textbook formulas.
struct DenseFilter {
  Dense field;
  Dense step;
  Dense covariance;

  void add_shape(const Dense& values, const RunRange& over, double variance) {
    const std::span<const double> all =
        values.values().subspan(over.first * values.cols(), over.count * values.cols());
    const double scale = variance * static_cast<double>(over.count) / kernels::dot(all, all);
    kernels::axpy(scale, product_of(values, values, true).values(), covariance.values());
  }

  void add_prior(const StagePlan& plan, std::size_t t, const StagePrior& prior) {
    const std::size_t runs = plan.x.rows();
    Dense kernel(runs, runs);
    Dense points(runs, 4);
    KernelFeatures(prior.kernel, plan.x).evaluate(plan.x, points, kernel);
    kernels::axpy(prior.kernel_variance(), kernel.values(), covariance.values());
    kernels::axpy(prior.variances[kLinear] * plan.linear_scale,
                  product_of(plan.x, plan.x, true).values(), covariance.values());
    for (double& value : covariance.values()) value += prior.variances[kConstant];
    if (t == 0) return;
    const RunRange& coarser = plan.stages[t - 1].runs;
    Dense centred = field;
    for (std::size_t n = 0; n < runs; ++n) {
      for (std::size_t m = coarser.first; m < coarser.end(); ++m) {
        kernels::axpy(-1 / static_cast<double>(coarser.count), field.row(m), centred.row(n));
      }
    }
    add_shape(centred, coarser, prior.variances[kField]);
    if (t > 1) add_shape(step, coarser, prior.variances[kStep]);
  }

  /// Conditions on some runs, and returns their mean.
  [[nodiscard]] Dense condition(ConstView scores, const RunRange& runs, const StagePrior& prior) {
    Dense mean = field;
    kernels::combine(1 + prior.shares[0], field.values(), prior.shares[1], step.values(),
                     mean.values());
    Dense c(covariance.view().block(runs.first, runs.first, runs.count, runs.count));
    for (std::size_t n = 0; n < runs.count; ++n) c(n, n) += prior.variances[kNoise];
    Cholesky factor(runs.count);
    REQUIRE(factor.factor(c));
    Dense residual(scores.row_range(runs.first, runs.count));
    kernels::axpy(-1, mean.values().subspan(runs.first * scores.cols, residual.size()),
                  residual.values());
    const Dense cross(covariance.view().col_range(runs.first, runs.count));
    Dense gain(covariance.view().row_range(runs.first, runs.count));
    factor.solve(residual);
    factor.solve(gain);
    kernels::axpy(1, product_of(cross, residual).values(), mean.values());
    kernels::axpy(-1, product_of(cross, gain).values(), covariance.values());
    kernels::combine(1, mean.values(), -1, field.values(), step.values());
    return field = mean;
  }
};

/// Steps of a field whose error is a s^order + b s^(2 order), with a and b at right angles.
std::vector<Dense> power_law_steps(const std::vector<double>& spacings, double order, double b) {
  std::vector<Dense> steps(spacings.size(), Dense(1, 2));
  for (std::size_t t = 0; t < spacings.size(); ++t) {
    const double m = std::pow(spacings[t], order);
    const double before = t > 0 ? std::pow(spacings[t - 1], order) : 0;
    steps[t](0, 0) = m - before;
    steps[t](0, 1) = b * (m * m - before * before);
  }
  return steps;
}

/// Each column of the steps is a node.
CurveFit curve_through(const std::vector<double>& spacings, const std::vector<Dense>& steps) {
  const std::size_t nodes = steps[0].cols();
  TrainingSet data{
      .outputs = nodes, .components = nodes, .basis = std::vector<float>(nodes * nodes)};
  for (std::size_t j = 0; j < nodes; ++j) data.basis[j * nodes + j] = 1;
  return fit_curve({spacings}, data, steps, {});
}

double error_on_curve(const FidelityCurve& curve, const std::vector<Dense>& steps, double s,
                      std::size_t part) {
  std::vector<double> v(steps.size());
  curve.weights(s, v);
  double sum = 0;
  for (std::size_t t = 0; t < v.size(); ++t) sum += v[t] * steps[t](0, part);
  return sum;
}

}  // namespace

TEST_CASE("The warp's slope matches finite differences, inside its range and outside") {
  const double u = GENERATE(-0.3, 0.2, 0.9, 1.4);
  const auto loss = [&](std::span<const double> bend, std::span<double> gradient) {
    gradient[0] = InputWarp(bend[0])(u).slope_in_bend;
    return InputWarp(bend[0])(u).value;
  };
  for (const double bend : {-2.0, 0.0, 0.01, 4.0}) check_gradient(loss, std::vector{bend});
}

TEST_CASE("Each stage's evidence has the gradient that finite differences give") {
  HandSetStages fit(GENERATE(KernelForm::rbf, KernelForm::product, KernelForm::ridge));
  for (std::size_t t = 0; t < 3; ++t) {
    CAPTURE(t);
    StageEvidence& stage = fit.begin_next();
    // A finer stage holds the ridges where they are.
    const std::size_t held = t > 0 ? fit.kernel.ridges.size() : 0;
    const auto loss = [&](std::span<const double> moved, std::span<double> gradient) {
      std::vector<double> parameters(moved.begin(), moved.end());
      std::copy_n(&fit.parameters[4], held, &parameters[4]);
      return stage.evaluate(parameters, gradient);
    };
    check_gradient(loss, fit.parameters);
    fit.end(stage);
  }
}

TEST_CASE("The weight-space posterior matches a dense Gaussian process, stage by stage") {
  HandSetStages fit(GENERATE(KernelForm::rbf, KernelForm::product, KernelForm::ridge));
  const std::size_t runs = fit.data.runs;
  const Dense zero(runs, fit.data.components);
  DenseFilter dense{zero, zero, Dense(runs, runs)};
  Dense field = zero;
  for (std::size_t t = 0; t < 3; ++t) {
    StageEvidence& stage = fit.begin_next();
    fit.end(stage);
    dense.add_prior(fit.plan, t, stage.prior());
    const Dense expected =
        dense.condition(fit.data.scores_view(), fit.plan.stages[t].runs, stage.prior());

    const StageFunctions functions = fit.filter.functions();
    Dense h(runs, functions.steps[t].rows());
    Dense points(runs, 4);
    functions.evaluate_features(fit.plan.x, points, h);
    kernels::axpy(1, product_of(h, functions.steps[t]).values(), field.values());
    CHECK(largest_difference(field, expected) < 1e-7);
  }
}

TEST_CASE("The stored variance has the prior that the stages were fitted under") {
  // Without the regression, the errors that the filter carries are all that there are.
  HandSetStages fit(GENERATE(KernelForm::rbf, KernelForm::product, KernelForm::ridge));
  fit.ingredients.regression = false;
  const std::size_t runs = fit.data.runs;
  const Dense zero(runs, fit.data.components);
  DenseFilter dense{zero, zero, Dense(runs, runs)};
  for (std::size_t t = 0; t < 3; ++t) {
    StageEvidence& stage = fit.begin_next();
    fit.end(stage);
    dense.add_prior(fit.plan, t, stage.prior());
    static_cast<void>(
        dense.condition(fit.data.scores_view(), fit.plan.stages[t].runs, stage.prior()));
  }
  const auto member = make_staged_member(fit.parts());
  std::vector<double> variances(runs);
  member->evaluator(runs)->variance(fit.plan.x, fit.data.finest_spacing(), variances);
  const double noise = fit.stages.back().prior().variances[kNoise];
  for (std::size_t n = 0; n < runs; ++n) {
    CHECK(variances[n] == Approx(dense.covariance(n, n) + noise).epsilon(1e-6));
  }
}

TEST_CASE("The curve finds the order of convergence and the limit, on uneven levels") {
  const double order = GENERATE(1.0 / 3, 0.5, 1.0, 1.5, 2.0, 3.0);
  const std::vector<double> spacings{1, 0.6, 0.45, 0.2};
  const std::vector<Dense> steps = power_law_steps(spacings, order, 0);
  const CurveFit fit = curve_through(spacings, steps);
  REQUIRE(fit.order.has_value());
  CHECK(*fit.order == Approx(order).epsilon(1e-6));
  for (const double s : {0.0, 0.1, 0.2, 0.3, 0.8, 1.0}) {
    CHECK(error_on_curve(fit.curve, steps, s, 0) == Approx(std::pow(s, order)).margin(1e-6));
  }
}

TEST_CASE("An order near a whole number is taken for that one and its square") {
  const std::vector<double> spacings{1, 0.5, 0.25};
  std::vector<Dense> steps = power_law_steps(spacings, 1, 0.15);
  for (Dense& step : steps) step(0, 0) += std::exchange(step(0, 1), 0);
  const CurveFit fit = curve_through(spacings, steps);
  CHECK(fit.order.value_or(0) > 1.1);
  CHECK(error_on_curve(fit.curve, steps, 0, 0) == Approx(0).margin(1e-6));
}

TEST_CASE("Steps that grow have no limit, and are followed") {
  const std::vector<double> spacings{1, 0.5, 0.25};
  const std::vector<Dense> steps = power_law_steps(spacings, -1, 0);
  const CurveFit fit = curve_through(spacings, steps);
  CHECK_FALSE(fit.converges);
  CHECK(error_on_curve(fit.curve, steps, 0.125, 0) == Approx(8).epsilon(1e-5));
}

TEST_CASE("Leaving a fold out in closed form equals a fit without it") {
  HandSetStages fit;
  StageEvidence& stage = fit.begin_next();
  fit.end(stage);
  const std::vector<std::size_t> fold{1, 4, 7};
  Dense left_out(fold.size(), fit.data.components);
  stage.held_out_errors({&fold, 1}, left_out);

  const std::size_t runs = fit.data.runs;
  const Dense zero(runs, fit.data.components);
  DenseFilter dense{zero, zero, Dense(runs, runs)};
  dense.add_prior(fit.plan, 0, stage.prior());
  auto c = as_eigen(dense.covariance);
  c.diagonal().array() += stage.prior().variances[kNoise];
  const std::vector<std::size_t> rest{0, 2, 3, 5, 6, 8, 9, 10, 11};
  const auto scores = as_eigen(fit.data.scores_view());
  const EigenMatrix gain =
      EigenMatrix(c(rest, rest)).ldlt().solve(EigenMatrix(c(rest, fold))).transpose();
  const EigenMatrix errors = scores(fold, Eigen::all) - gain * scores(rest, Eigen::all);
  CHECK((as_eigen(left_out) - errors).norm() < 1e-7);
}

TEST_CASE("A fourth level lets the curve remove a second term of the error") {
  const std::vector<double> spacings{1, 0.5, 0.25, 0.125};
  const std::vector<Dense> steps = power_law_steps(spacings, 1, 0.2);
  FidelityCurve curve = curve_through(spacings, steps).curve;
  const double bent = std::abs(error_on_curve(curve, steps, 0, 1));
  curve.curvature = 0;
  CHECK(bent < 0.5 * std::abs(error_on_curve(curve, steps, 0, 1)));
}

TEST_CASE("Steps that are unrelated give no order, and are not extrapolated") {
  Random random(3);
  std::vector<Dense> steps(3);
  for (Dense& step : steps) step = random_matrix(100, 100, random);
  const CurveFit fit = curve_through({1, 0.5, 0.25}, steps);
  CHECK_FALSE(fit.order.has_value());
  std::vector<double> v(3);
  fit.curve.weights(0, v);
  CHECK(v[2] == Approx(1).margin(0.03));
}

}  // namespace ifc::testing
