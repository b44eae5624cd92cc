// Designs of experiments as users make them.

#include <catch2/catch.hpp>

#include "fit/band_checks.hpp"
#include "ifc/error.hpp"
#include "studies/study.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

TEST_CASE("levels need share no inputs") {
  Study study = heat_study();
  const Task& heat = find_task("heat");
  for (Level& level : study.train.levels) {
    const std::size_t mesh = level.grid.shape[0];
    level = simulate(heat, latin_hypercube(heat, level.runs, mesh), mesh);
  }
  CHECK(test_error(study).rms < 2 * plain_heat_error());
}

TEST_CASE("a run repeated with another output is noise, and is named") {
  Study study = heat_study();
  Level& middle = study.train.levels[1];
  middle = with_rows(middle, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 7});
  Random random(3);
  constexpr double kNoise = 0.01;
  for (std::size_t i = 12 * middle.grid.nodes(); i < fields_of(middle).size(); ++i) {
    fields_of(middle)[i] += kNoise * random.normal();
  }
  const Model model = train(study.train);
  CHECK_THAT(warnings_of(model), Contains("rows 8 and 13"));
  CHECK(evaluate(model, study.test)[0].overall.rms < plain_heat_error() + kNoise / 2);
}

TEST_CASE("one or two fine runs give a warning and wider bands") {
  const Study full = heat_study();
  const std::vector<double>& x = full.test.levels[0].x;
  static const double usual_band = band_width(train(full.train), x, 20);
  Study study = full;
  const Sizes rows = GENERATE(Sizes{0}, Sizes{0, 1});
  study.train.levels[2] = with_rows(study.train.levels[2], rows);

  const Model model = train(study.train);
  const ErrorMetrics error = evaluate(model, study.test)[0].overall;
  CAPTURE(rows, model.info().made_of);
  CHECK_THAT(warnings_of(model), Contains("at the finest mesh"));
  CHECK(band_width(model, x, 20) > usual_band);
  check_band(model, study.test.levels[0], 0.8, 20);
  CHECK(error.relative < 0.03);
}

TEST_CASE("a single level is an ordinary surrogate that refuses other meshes") {
  const Study study{{{profile_level(16, random_inputs(20, 2, 1), 9)}},
                    {{profile_level(16, random_inputs(30, 2, 2), 9)}}};
  const Model model = train(study.train);
  CHECK(evaluate(model, study.test)[0].overall.relative < 0.005);
  CHECK_THROWS_WITH(predict(model, std::vector{0.5, 0.5}, 32), Contains("16"));
}

TEST_CASE("three levels related nonlinearly are each fitted") {
  const auto level = [](double fidelity, std::size_t runs) {
    std::vector<double> x(runs);
    for (std::size_t i = 0; i < runs; ++i) x[i] = along(i, runs);
    return level_from(fidelity, Grid{}, x, 1, [&](std::span<const double> input) {
      const double low = std::sin(8 * input[0]);
      const double middle = (input[0] - 1.4) * low * low;
      return std::vector{fidelity == 0 ? low : fidelity == 1 ? middle : std::exp(middle) + low / 2};
    });
  };
  const Model model = train({{level(0, 40), level(1, 24), level(2, 14)}, FidelityKind::fidelity});
  REQUIRE(model.info().levels.size() == 3);
  CAPTURE(model.info().made_of);
  for (const LevelInfo& info : model.info().levels) {
    CAPTURE(info.label);
    CHECK(info.relative_error < 0.01);
  }
  CHECK(evaluate(model, {{level(2, 101)}, FidelityKind::fidelity})[0].overall.relative < 0.05);
}

TEST_CASE("a full factorial of 1,600 runs is no worse than one of 64") {
  const auto error_with = [](std::size_t side) {
    const auto factorial = [](std::size_t n) {
      std::vector<double> x;
      for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j < n; ++j) x.insert(x.end(), {along(i, n), along(j, n)});
      }
      return x;
    };
    return test_error({{{profile_level(8, factorial(side), 9), profile_level(16, factorial(2), 9)}},
                       {{profile_level(16, random_inputs(50, 2, 2), 9)}}})
        .rms;
  };
  // The four fine runs set the error, so the two differ by chance.
  CHECK(error_with(40) < 1.1 * error_with(8));
}

TEST_CASE("every run may have a mesh size and a grid of its own") {
  Study study{{}, {{profile_level(40, random_inputs(40, 2, 99), 40)}}};
  Random random(4);
  for (std::uint64_t run = 0; run < 60; ++run) {
    const double mesh = 6 * std::pow(7, random.uniform() * random.uniform());
    study.train.levels.push_back(
        profile_level(mesh, random_inputs(1, 2, run), static_cast<std::size_t>(mesh)));
  }
  // The coarsest runs are 7% off.
  CHECK(test_error(study).relative < 0.002);
}

TEST_CASE("a query outside the trained inputs or meshes is flagged, with a wider band") {
  const Model model = train(
      {{profile_level(4, random_inputs(16, 2, 1), 7), profile_level(8, random_inputs(10, 2, 1), 7),
        profile_level(16, random_inputs(5, 2, 1), 7)}});
  Workspace workspace(model);
  std::vector<double> y(workspace.field_size());
  const std::vector inside{0.5, 0.5};
  const std::vector outside{0.5, 1.8};
  CHECK(workspace.predict(inside, 12, std::span(y)).runs_outside_inputs == 0);
  CHECK_FALSE(workspace.predict(inside, 12, std::span(y)).beyond_fidelities);
  CHECK(workspace.predict(outside, 16, std::span(y)).runs_outside_inputs == 1);
  CHECK(workspace.predict(inside, 64, std::span(y)).beyond_fidelities);
  CHECK(y[3] == Approx(profile(inside, 0.5, 1 / 64.0)).margin(0.01));
  CHECK(band_width(model, outside, 16) > 2 * band_width(model, inside, 16));
  CHECK(band_width(model, inside, 64) > band_width(model, inside, 16));
}

}  // namespace
}  // namespace ifc::testing
