#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "numerics/adam.hpp"
#include "numerics/lbfgs.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

/// Least at all ones.
struct Rosenbrock : Objective {
  std::size_t evaluations = 0;
  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    ++evaluations;
    std::fill(gradient.begin(), gradient.end(), 0.0);
    double loss = 0;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      const double valley = x[i + 1] - x[i] * x[i];
      loss += 100 * valley * valley + (1 - x[i]) * (1 - x[i]);
      gradient[i] -= 400 * valley * x[i] + 2 * (1 - x[i]);
      gradient[i + 1] += 200 * valley;
    }
    return loss;
  }
};

/// Least at 1 / slope, and NaN below zero.
struct Barrier : Objective {
  double slope = 1000;
  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    gradient[0] = slope - 1 / x[0];
    return slope * x[0] - std::log(x[0]);
  }
};

void run_to_end(Lbfgs& optimiser, Objective& objective) {
  while (optimiser.step(objective)) {
  }
}

}  // namespace

TEST_CASE("L-BFGS descends Rosenbrock's valley in few evaluations, without allocation") {
  Rosenbrock objective;
  Lbfgs optimiser(21, {.history = 10});
  optimiser.start(std::vector<double>(21, 0.0));
  CHECK(count_allocations([&] { run_to_end(optimiser, objective); }) == 0);
  CHECK(optimiser.stop() == StopReason::converged);
  CHECK(objective.evaluations < 180);
  for (const double x : optimiser.parameters()) CHECK(x == Approx(1).margin(1e-8));
}

TEST_CASE("L-BFGS backs off from an undefined loss, and follows a changed objective") {
  Barrier objective;
  Lbfgs optimiser(1, {.gradient_tolerance = 1e-4});
  optimiser.start(std::vector{5.0});
  run_to_end(optimiser, objective);
  CHECK(optimiser.parameters()[0] == Approx(1e-3));
  objective.slope = 500;
  optimiser.objective_changed();
  run_to_end(optimiser, objective);
  CHECK(optimiser.parameters()[0] == Approx(2e-3));

  optimiser.start(std::vector{-1.0});
  CHECK_FALSE(optimiser.step(objective));
  CHECK(optimiser.stop() == StopReason::not_finite);
}

TEST_CASE("L-BFGS says why it stopped") {
  Rosenbrock objective;
  Lbfgs optimiser(6, {.max_iterations = 5});
  const std::vector<double> start(6, 0.0);
  optimiser.start(start);
  run_to_end(optimiser, objective);
  CHECK(optimiser.stop() == StopReason::iteration_limit);
  CHECK(optimiser.iterations() == 5);

  optimiser.options().max_iterations = 100;
  optimiser.options().loss_tolerance = 1e3;
  optimiser.start(start);
  run_to_end(optimiser, objective);
  CHECK(optimiser.stop() == StopReason::converged);
  CHECK(optimiser.iterations() == optimiser.options().window);

  struct Misleading : Objective {
    double evaluate(std::span<const double> x, std::span<double> gradient) override {
      std::fill(gradient.begin(), gradient.end(), -1.0);
      return x[0];
    }
  } misleading;
  optimiser.start(start);
  CHECK_FALSE(optimiser.step(misleading));
  CHECK(optimiser.stop() == StopReason::no_descent);
  CHECK(optimiser.parameters()[0] == 0);
}

TEST_CASE("Adam's first step is the rate, whatever the gradient's size, and it converges") {
  std::vector<double> x{1, -2};
  Adam adam(2);
  adam.step(x, std::vector{1e3, -0.1}, 0.01);
  CHECK(x[0] == Approx(0.99));
  CHECK(x[1] == Approx(-1.99));
  for (int i = 0; i < 2000; ++i) adam.step(x, std::vector{1e3 * x[0], 0.05 * x[1]}, 0.01);
  CHECK(std::hypot(x[0], x[1]) < 1e-4);
}

}  // namespace ifc::testing
