#include <catch2/catch.hpp>
#include <numbers>

#include "ifc/validate.hpp"
#include "numerics/dense.hpp"
#include "studies/moving.hpp"

namespace ifc::testing {
namespace {

MovingField mode_shape(double order) {
  return [order](std::span<const double> x, const Position& p, double spacing) {
    return std::sin(order * std::numbers::pi * std::pow(p[0], 1 + x[0])) *
           (1 + 0.2 * x[1] + spacing);
  };
}

/// Gives each stretch of so many values, in every run, a sign by chance.
Study with_random_signs(Study study, std::size_t channels_in_stretch) {
  Random random(3);
  for_each_level(study, [&](Level& level) {
    const std::size_t length = channels_in_stretch * level.grid.nodes();
    for (std::size_t first = 0; first < fields_of(level).size(); first += length) {
      const std::span own(&fields_of(level)[first], length);
      kernels::scale(random.below(2) == 0 ? 1 : -1, own, own);
    }
  });
  return study;
}

std::vector<Sizes> check_recovered(const Study& study) {
  const Model model = Model::load(train(study.train, without_network(false)).save());
  CHECK_THAT(warnings_of(model),
             Catch::Contains("looks arbitrary") && Catch::Contains("--without free-signs"));
  CHECK(model.info().outliers.empty());
  CHECK(model.info().levels.back().relative_error < 0.01);
  CHECK(evaluate(model, study.test)[0].overall.relative < 0.01);
  return model.info().free_signs;
}

}  // namespace

TEST_CASE("Mode shapes of either sign are given one") {
  const Study two = moving_study(even_line, 48, {mode_shape(1), mode_shape(2)}, {30, 8});
  SECTION("by run, for the components of a vector together") {
    CHECK(check_recovered(with_random_signs(two, 2)) == std::vector<Sizes>{{0, 1}});
  }
  SECTION("by run, for each mode") {
    const Study study = with_random_signs(two, 1);
    CHECK(check_recovered(study) == std::vector<Sizes>{{0}, {1}});
    CHECK(validate(study.train, {.training = {.fast = true}, .folds = 3}).expected.relative < 0.03);
    CHECK(train(study.train, {.fast = true, .ingredients = {.free_signs = false}})
              .info()
              .free_signs.empty());
  }
  SECTION("by level, where the finest keeps its own") {
    Study study = moving_study(even_line, 48, {mode_shape(1)});
    kernels::scale(-1, fields_of(study.train.levels[1]), fields_of(study.train.levels[1]));
    check_recovered(study);
    CHECK(predict(train(study.train, {.fast = true}), std::array{0.5, 0.5}, 32)[24] > 0);
  }
}

TEST_CASE("A sign that follows the inputs is kept") {
  using Gain = double (*)(std::span<const double>);
  const std::array<Gain, 6> gains{
      [](auto x) { return 2 * x[1] - 1; },
      [](auto x) { return std::sin(14 * x[1] + 5 * x[0]); },
      [](auto x) { return x[0] > 0.6 ? 1.0 : -1.0; },
      [](auto x) { return x[0] + 2 * x[1] > 1.3 ? 1.0 : -1.0; },
      [](auto x) { return (x[0] - 0.5) * (x[1] - 0.5) > 0 ? 1.0 : -1.0; },
      [](auto x) { return std::hypot(x[0] - 0.5, x[1] - 0.5) > 0.35 ? 1.0 : -1.0; }};
  for (std::size_t k = 0; k < gains.size(); ++k) {
    CAPTURE(k);
    const auto field = [&](std::span<const double> x, const Position& p, double s) {
      return gains.at(k)(x) * mode_shape(1)(x, p, s);
    };
    CHECK(train(moving_study(even_line, 24, {field}, {40, 8}).train, {.fast = true})
              .info()
              .free_signs.empty());
  }
}

TEST_CASE("A sign that changes quickly with the inputs is kept") {
  const auto is_kept = [](const auto& gain, const Sizes& runs) {
    const auto field = [&](std::span<const double> x, const Position& p, double s) {
      return gain(x) * mode_shape(1)(x, p, s);
    };
    return train(moving_study(even_line, 24, {field}, runs).train, {.fast = true})
        .info()
        .free_signs.empty();
  };
  const double rate = GENERATE(19.0, 25.0, 31.0);
  const auto wave = [=](double at) { return std::copysign(1.0, std::sin(rate * at)); };
  SECTION("along one input, at one level") {
    CHECK(is_kept([&](auto x) { return wave(x[1]); }, {60}));
  }
  SECTION("in any way, where the levels agree on it") {
    CHECK(is_kept([&](auto x) { return wave(x[0]) * wave(x[1]); }, {40, 14}));
  }
}

}  // namespace ifc::testing
