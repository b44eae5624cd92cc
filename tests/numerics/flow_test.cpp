#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "kernels/kernels.hpp"
#include "numerics/latent_flow.hpp"
#include "support/allocations.hpp"
#include "support/gradient_check.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

std::vector<double> lively_parameters(std::size_t count, Random& random) {
  std::vector<double> parameters(count);
  for (double& value : parameters) value = random.uniform(-0.8, 0.8);
  return parameters;
}

}  // namespace

TEST_CASE("The gradient checker names a wrong entry") {
  const std::vector<double> at{0.3, -1, 2};
  const auto wrong_in_the_middle = [](std::span<const double> x, std::span<double> gradient) {
    for (std::size_t i = 0; i < 3; ++i) gradient[i] = (i == 1 ? 2.001 : 2) * x[i];
    return kernels::dot(x, x);
  };
  const GradientMismatch worst = worst_gradient_entry(wrong_in_the_middle, at);
  CHECK(worst.entry == 1);
  CHECK(worst.error == Approx(5e-4));
}

TEST_CASE("The flow's gradients in parameters and fidelities match finite differences") {
  const std::size_t steps = GENERATE(0, 1, 3);
  const std::size_t resting = GENERATE(0, 2);
  CAPTURE(steps, resting);
  constexpr std::size_t kRuns = 6;
  const FlowShape shape{.inputs = 2, .rank = 3, .width = 5};
  const std::size_t weights = shape.parameter_count();
  Random random(1);
  const Matrix<double> pull = random_matrix(kRuns, shape.rank, random);
  const Matrix<double> x = random_matrix(kRuns, shape.inputs, random);
  DifferentiableFlow flow(shape, kRuns + 2, 3);

  const auto loss = [&](std::span<const double> all, std::span<double> gradient) {
    std::vector<double> m(resting);
    m.insert(m.end(), all.end() - static_cast<std::ptrdiff_t>(kRuns - resting), all.end());
    const FlowQuery query{x, m, steps};
    Matrix<double> h(kRuns, shape.rank);
    std::vector<double> m_gradient(kRuns);
    flow.forward(all, query, h);
    flow.backward(all, query, pull, gradient, m_gradient);
    for (std::size_t i = resting; i < kRuns; ++i) gradient[all.size() - kRuns + i] = m_gradient[i];
    return kernels::dot(h.values(), pull.values());
  };
  check_gradient(loss, lively_parameters(weights + kRuns - resting, random));
}

TEST_CASE("The flow solves its equation, to fourth order") {
  const FlowShape shape{.inputs = 2, .rank = 3, .width = 8};
  Random random(2);
  const std::vector<double> parameters = lively_parameters(shape.parameter_count(), random);
  const std::vector<double> x{0.3, -0.2, 0.3, -0.2, 0.3, -0.2};
  const std::vector<double> m{0.799, 0.8, 0.801};
  FlowQuery query{{x.data(), 3, 2}, m, 64};
  LatentFlow flow(shape, 3);
  Matrix<double> h(3, 3);
  flow.forward(parameters, query, h);

  const std::vector<double> input{h(1, 0), h(1, 1), h(1, 2), m[1], x[0], x[1]};
  Matrix<double> first(1, 8);
  Matrix<double> second(1, 8);
  Matrix<double> slope(1, 3);
  shape.phi().forward(std::span(parameters).subspan(shape.beta().parameter_count()),
                      {input.data(), 1, 6}, {first, second}, slope);
  for (std::size_t k = 0; k < 3; ++k) {
    CHECK((h(2, k) - h(0, k)) / 0.002 == Approx(slope(0, k)).margin(1e-5));
  }

  query.steps = 8;
  const double error = flow.integration_error(parameters, query);
  query.steps = 16;
  CHECK(error / flow.integration_error(parameters, query) == Approx(16).epsilon(0.2));
  query.steps = 1;
  CHECK(flow.steps_needed(parameters, query, 1.01 * error, 64) == 8);
  CHECK(flow.steps_needed(parameters, query, 0, 4) == 4);
}

TEST_CASE("The flow makes no allocation at its real size") {
  const FlowShape shape{.inputs = 3, .rank = 20};
  Random random(3);
  std::vector<double> parameters(shape.parameter_count());
  std::vector<double> gradient(parameters.size());
  shape.initialise(parameters, random);
  const Matrix<double> x = random_matrix(175, 3, random);
  const std::vector<double> m(175, 0.7);
  Matrix<double> h(175, 20);
  DifferentiableFlow flow(shape, 175, 2);
  CHECK(count_allocations([&] {
          flow.integration_error(parameters, {x, m, 2});
          flow.forward(parameters, {x, m, 2}, h);
          flow.backward(parameters, {x, m, 2}, h, gradient);
        }) == 0);
}

}  // namespace ifc::testing
