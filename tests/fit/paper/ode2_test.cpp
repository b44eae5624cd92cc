#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/paper/ode2_fit.hpp"
#include "fit/prepare.hpp"
#include "fit/wave_study.hpp"
#include "kernels/kernels.hpp"
#include "support/gradient_check.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

std::vector<double> random_gamma(double spread, Random& random) {
  std::vector<double> gamma(kGamma.parameter_count());
  for (double& weight : gamma) weight = random.uniform(-spread, spread);
  return gamma;
}

/// Phi_m of one value by the midpoint rule in many steps: no table, and another integrator.
double carried_directly(std::span<const double> gamma, double m, double b) {
  constexpr int kSteps = 1000;
  HiddenStorage hidden(1, kGamma.width);
  const auto rate = [&](double value, double time) {
    const std::array input{value, time};
    double slope = 0;
    kGamma.forward(gamma, {input.data(), 1, 2}, hidden.rows(1), {&slope, 1, 1});
    return slope;
  };
  const double step = m / kSteps;
  for (int i = 0; i < kSteps; ++i) {
    b += step * rate(b + step / 2 * rate(b, i * step), (i + 0.5) * step);
  }
  return b;
}

}  // namespace

TEST_CASE("The tabulated basis flow is refined until it matches the direct one") {
  Random random(1);
  const std::vector<double> gamma = random_gamma(0.5, random);
  const Matrix<float> nu = random_matrix<float>(1, 20, random);
  std::vector<double> direct;
  for (const float entry : nu.values()) direct.push_back(carried_directly(gamma, 1, entry));

  TrainableBasisFlow flow;
  const auto table_error = [&](const Knots& knots) {
    std::vector<float> cubics(4 * knots.intervals());
    Matrix<float> moved = nu;
    flow.tabulate(gamma, 1, knots, cubics);
    kernels::look_up(knots.table(cubics), nu.values(), moved.values());
    return largest_difference(Matrix<double>(moved.view()), {direct.data(), 1, direct.size()});
  };
  const Knots coarse{.reach = 1, .count = 5, .steps = 1};
  CHECK(table_error(coarse) > 1e-3);
  CHECK(table_error(flow.refined(gamma, 1, coarse, 1e-5)) < 3e-5);
}

TEST_CASE("The table's adjoint matches finite differences in gamma and m") {
  Random random(2);
  const Knots knots{.reach = 2, .count = 8, .steps = 2};
  const Matrix<double> pull = random_matrix(1, 4 * knots.intervals(), random);
  TrainableBasisFlow flow;
  // The table is stored in float, which is too coarse to difference; this is its double form.
  const auto loss = [&](std::span<const double> all, std::span<double> gradient) {
    std::vector<double> values(knots.count);
    for (std::size_t i = 0; i < knots.count; ++i) {
      values[i] = (static_cast<double>(i) - 1) * knots.gap() - knots.reach;
    }
    flow.carry(all, all.back(), knots.steps, values);
    double sum = 0;
    for (std::size_t i = 0; i < pull.size(); ++i) {
      sum += pull(0, i) * kernels::dot(kCubicFromValues[i % 4], std::span(values).subspan(i / 4));
    }
    gradient.back() = flow.backward(all, all.back(), knots, pull.values(), gradient);
    return sum;
  };
  std::vector<double> at = random_gamma(0.3, random);
  at.push_back(0.8);
  check_gradient(loss, at, {.stride = 17});
  check_gradient(loss, at, {.first = at.size() - 2});
}

TEST_CASE("IFC-ODE2's gradients match finite differences") {
  const Grid grid{{9, 23}};
  const bool graded = GENERATE(false, true);
  CAPTURE(graded);
  const TrainingSet data =
      prepare(graded ? graded_wave_study(26, grid) : wave_study({{8, 9}, {16, 6}, {32, 4}}, grid),
              {.model = ModelKind::gpode_plain})
          .parts.front();
  Ode2Objective objective(data, 2, nullptr);
  Random random(3);
  std::vector<double> parameters = objective.initial_parameters(random);
  const std::size_t order = objective.latent().order_index();

  const auto loss = [&](std::span<const double> at, std::span<double> gradient) {
    return objective.evaluate(at, gradient);
  };
  check_gradient(loss, parameters, {.tolerance = 1e-5, .step = 1e-5, .stride = 41});
  check_gradient(loss, parameters,
                 {.tolerance = 1e-5, .stride = parameters.size(), .first = order});

  // The nodes' share is summed in float, which takes a longer step and a wider tolerance.
  objective.release(parameters);
  for (double& value : std::span(parameters).subspan(order)) value += random.uniform(-0.05, 0.05);
  objective.refine(parameters);
  GradientOptions in_float{.tolerance = 1e-2, .step = 5e-3, .stride = 41};
  check_gradient(loss, parameters, in_float);
  in_float.first = order;
  in_float.stride = parameters.size();
  check_gradient(loss, parameters, in_float);
  in_float.first = order + 1 + kGamma.parameter_count();
  in_float.stride = 1;
  check_gradient(loss, parameters, in_float);
}

TEST_CASE("Releasing IFC-ODE2's basis leaves the gradient as it was") {
  const TrainingSet data =
      prepare(wave_study({{8, 20}, {16, 600}}, {{9, 50}}), {.model = ModelKind::gpode_plain})
          .parts.front();
  Ode2Objective objective(data, 3, nullptr);
  Random random(4);
  const std::vector<double> parameters = objective.initial_parameters(random);
  const std::size_t still = objective.latent().parameter_count();
  std::vector<double> in_scores(parameters.size());
  std::vector<double> on_nodes(parameters.size());
  objective.evaluate(parameters, in_scores);
  objective.release(parameters);
  objective.evaluate(parameters, on_nodes);
  CHECK(largest_difference({in_scores.data(), 1, still}, {on_nodes.data(), 1, still}) <
        1e-3 * std::sqrt(kernels::dot(in_scores, in_scores)));
}

}  // namespace ifc::testing
