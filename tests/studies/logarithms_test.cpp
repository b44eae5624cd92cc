#include <catch2/catch.hpp>

#include "studies/moving.hpp"

namespace ifc::testing {
namespace {

/// Of two lightly damped modes, whose frequencies vary threefold.
double amplitude(std::span<const double> x, const Position& p, double spacing) {
  double sum = 0;
  for (const double mode : {40.0, 250.0}) {
    const double ratio = p[0] / (mode * (0.5 + x[0]) * (1 + spacing));
    sum += (1 + x[1]) / mode / std::hypot(1 - ratio * ratio, 0.05 * ratio);
  }
  return sum;
}

double factors(std::span<const double> x, const Position& p) {
  return std::exp(8 * (x[0] - 0.5) * std::sin(9 * p[0]) + 8 * (x[1] - 0.5) * std::cos(14 * p[0]));
}

Grid frequencies(std::size_t /*mesh*/) {
  Grid grid{{300}};
  for (std::size_t j = 0; j < 300; ++j) grid.coords.push_back(10 * std::pow(60, along(j, 300)));
  return grid;
}

}  // namespace

TEST_CASE("A resonance is aligned along a logarithmic axis") {
  const Study study = moving_study(frequencies, 30, {amplitude});
  const Model model = Model::load(train(study.train, without_network()).save());
  CHECK(model.info().logarithmic_axis);
  const ErrorMetrics errors = evaluate(model, study.test)[0].overall;
  CHECK(errors.relative < 0.03);
  CHECK(errors.coverage > 0.85);

  const ModelInfo linear =
      train(study.train, {.ingredients = {.neural_ode = false, .logarithms = false}}).info();
  CHECK((linear.logarithmic.empty() && !linear.logarithmic_axis));
}

TEST_CASE("A front that multiplies a field is aligned in logarithms, and stays positive") {
  const auto field = [](std::span<const double> x, const Position& p, double spacing) {
    return std::exp(3 * (x[1] - 0.5) * std::sin(3 * p[0] - 1.5) +
                    std::pow(moving_front(x, p, spacing), 2) / 2);
  };
  const Study study = moving_study(even_line, 150, {field}, {24, 8});
  const Model model = train(study.train, without_network());
  CHECK(model.info().logarithmic == Sizes{0});
  CHECK(model.info().aligned == Sizes{0});
  CHECK(evaluate(model, study.test)[0].overall.coverage > 0.85);
  const std::vector<double> far = predict(model, std::array{3.0, -2.0});
  CHECK(*std::min_element(far.begin(), far.end()) > 0);
}

TEST_CASE("Logarithms are kept for factors that multiply, and not for terms that add") {
  const auto is_logarithmic = [](const MovingField& field) {
    return !train(moving_study(even_line, 60, {field}, {14, 6}).train, without_network(false))
                .info()
                .logarithmic.empty();
  };
  CHECK(is_logarithmic([](auto x, const Position& p, double) { return factors(x, p); }));
  CHECK_FALSE(is_logarithmic([](auto x, const Position& p, double) {
    return 0.01 + std::abs(x[0] - 0.5) * std::pow(std::sin(9 * p[0]), 2) + x[1] * std::pow(p[0], 4);
  }));
}

}  // namespace ifc::testing
