#include "ifc/sensitivity.hpp"

#include <catch2/catch.hpp>

#include "formulas.hpp"

namespace ifc::testing {
namespace {

using Reals = std::vector<double>;

/// The field is x1 (1 - z) + 2 x2 z, and the third input does nothing.
const Model& ramp_model() {
  const auto ramp = [](Inputs x, double) {
    return line_of(101, [&](double z) { return x[0] * (1 - z) + 2 * x[1] * z; });
  };
  static const Model model = train(random_study(ramp, {{8, 20}}).train, {.fast = true});
  return model;
}

}  // namespace

TEST_CASE("Sobol indices of Ishigami's function are within 0.02 from 400 runs") {
  const auto ishigami = [](Inputs x, double) {
    const auto angle = [&](std::size_t i) { return std::numbers::pi * (2 * x[i] - 1); };
    return Reals{std::sin(angle(0)) * (1 + 0.1 * std::pow(angle(2), 4)) +
                 7 * std::pow(std::sin(angle(1)), 2)};
  };
  const Sensitivity result = sensitivity(train(random_study(ishigami, {{1, 400}}).train),
                                         {.ranges = {"x1=0..1", "x2=0..1", "x3=0..1"}});
  CHECK_THAT(result.first, Catch::Approx(Reals{0.3139, 0.4424, 0}).margin(0.02));
  CHECK_THAT(result.total, Catch::Approx(Reals{0.5576, 0.4424, 0.2437}).margin(0.02));
}

TEST_CASE("A whole field's indices pool its nodes, and a quantity has its own") {
  const auto first = [](const std::string& quantity) {
    return sensitivity(ramp_model(), {.quantity = quantity, .ranges = {"x1=0..1", "x2=0..1"}})
        .first;
  };
  CHECK_THAT(first(""), Catch::Approx(Reals{0.2, 0.8, 0}).margin(0.01));
  CHECK_THAT(first("probe(0)"), Catch::Approx(Reals{1, 0, 0}).margin(0.01));
  CHECK_THAT(first("max(x=0.999..1)"), Catch::Approx(Reals{0, 1, 0}).margin(0.01));
}

TEST_CASE("Tolerances on the inputs give a quantity's spread") {
  const Sensitivity result =
      sensitivity(ramp_model(), {.quantity = "mean()", .ranges = {"x1=0.4", "x2=0.5+-10%"}});
  const Spread spread = result.spread.value_or(Spread{});
  CHECK(spread.mean == Approx(0.7).epsilon(1e-3));
  CHECK(spread.deviation == Approx(0.05 / std::sqrt(3)).epsilon(0.01));
  CHECK(spread.upper - spread.lower == Approx(0.095).epsilon(0.01));
  CHECK_THAT(result.total, Catch::Approx(Reals{0, 1, 0}).margin(0.01));
  CHECK_THROWS_WITH(sensitivity(ramp_model(), {.ranges = {"q=1..2"}}), Catch::Contains("no input"));
  CHECK_THROWS_WITH(sensitivity(ramp_model(), {.ranges = {"x1=2..1"}}),
                    Catch::Contains("low to high"));
}

}  // namespace ifc::testing
