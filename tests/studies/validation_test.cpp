#include <catch2/catch.hpp>

#include "base/json.hpp"
#include "fit/validation_plan.hpp"
#include "ifc/validate.hpp"
#include "studies/study.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

Dataset nested_profiles(const Sizes& runs) {
  Dataset dataset;
  double mesh = 4;
  for (const std::size_t count : runs) {
    dataset.levels.push_back(profile_level(mesh, random_inputs(count, 2, 1), 7));
    mesh *= 2;
  }
  return dataset;
}

Validation quick_validation(const Dataset& dataset) {
  return validate(dataset, {.training = {.iterations = 5}});
}

TEST_CASE("a held-out input is hidden at every level, even when rounded or repeated") {
  Dataset dataset = nested_profiles({12, 8, 4});
  for (double& x : dataset.levels[0].x) x = std::round(x * 1e6) / 1e6;
  dataset.levels[2] = with_rows(dataset.levels[2], {0, 1, 2, 3, 1});
  const ValidationPlan plan(dataset, 10, true);
  CHECK(plan.folds() == 4);
  REQUIRE(plan.fits().size() == 13);

  Sizes times_scored(5);
  for (const PlannedFit& fit : plan.fits()) {
    const Dataset seen = plan.training_runs(fit);
    for (const RunId run : plan.finest()) {
      if (!plan.holds_out(fit, run)) continue;
      ++times_scored[run.row];
      double closest = 1;
      for (const Level& level : seen.levels) {
        for (std::size_t row = 0; row < level.runs; ++row) {
          closest = std::min(closest, std::abs(level.x[2 * row] - inputs_of(dataset, run)[0]));
        }
      }
      CHECK(closest > 1e-4);
    }
  }
  CHECK(times_scored == Sizes(5, 3));
}

TEST_CASE("many fine runs are split into folds, and unshared coarse runs are fitted once") {
  const Dataset dataset{
      {profile_level(4, random_inputs(40, 2, 1), 7), profile_level(8, random_inputs(25, 2, 2), 7)}};
  const ValidationPlan plan(dataset, 5, true);
  REQUIRE(plan.fits().size() == 12);
  CHECK(plan.fits()[0].runs == 65);
  CHECK(plan.fits()[1].runs == 60);
  CHECK(plan.fits()[6].runs == 40);
  CHECK(plan.fits()[7].runs == 20);
}

TEST_CASE("the estimate is near the true error, and ranks the other fits below it") {
  const Study study = heat_study();
  const Validation result = validate(study.train);
  CHECK(result.expected.rms.at(0) < 2.5 * plain_heat_error());
  CHECK(result.expected.rms.at(0) > plain_heat_error() / 2.5);
  CHECK(result.coarse_only.value().overall.rms > 2 * result.model.overall.rms);
  CHECK(result.fine_only.value().overall.rms > 2 * result.model.overall.rms);
  CHECK(result.extrapolation.value().overall.rms < result.coarse_only.value().overall.rms);
}

TEST_CASE("where the fit has no skill, the estimate is no less than was measured") {
  const std::uint64_t seed = GENERATE(1, 2, 3);
  Dataset dataset;
  for (const auto& [mesh, runs] : {std::pair{40, 14}, {80, 5}}) {
    dataset.levels.push_back(
        level_from(mesh, Grid{{80}}, random_inputs(runs, 2, seed), 2, [](auto x) {
          std::vector<double> pulse;
          for (std::size_t i = 0; i < 80; ++i)
            pulse.push_back(std::exp(-std::pow((along(i, 80) - x[0]) / 0.015, 2)));
          return pulse;
        }));
  }
  const Validation result = validate(dataset, {.training = {.fast = true}});
  REQUIRE(result.model.overall.relative > 0.6);
  CHECK(result.expected.relative >= 0.999 * result.model.overall.relative);
}

TEST_CASE("the order of convergence is found from three levels, and not from two") {
  CHECK(validate(nested_profiles({14, 10, 6}), {.folds = 3}).order.value() ==
        Approx(2).margin(0.25));
  CHECK_FALSE(quick_validation(nested_profiles({14, 3})).order);
}

TEST_CASE("validation is resumable, with progress that only grows") {
  const Dataset dataset = nested_profiles({10, 6, 3});
  Validator validator(dataset, {.training = {.iterations = 5}});
  CHECK_THROWS_WITH(validator.result(), Contains("has not ended"));
  double fraction = 0;
  while (validator.step()) {
    REQUIRE(validator.progress().fraction >= fraction);
    fraction = validator.progress().fraction;
  }
  CHECK(validator.progress().fraction == 1);
  CHECK(validator.progress().fits_done == 10);
  CHECK_FALSE(validator.step());

  const Json json = parse_json(to_json(validator.result()));
  CHECK(json["runs"].size() == 3);
  CHECK(json["runs"][2]["row"] == 3);
  CHECK(json["model"]["channels"][0]["rms"] == validator.result().model.overall.rms);
  CHECK(json["expected"]["relative"] == validator.result().expected.relative);
  CHECK(json["extrapolation"].is_object());
}

TEST_CASE("a comparison that the data cannot support is left out, with the reason") {
  const Validation one_level = quick_validation(nested_profiles({4}));
  CHECK_FALSE((one_level.coarse_only || one_level.fine_only || one_level.extrapolation));
  CHECK_THAT(one_level.notes.back(), Contains("with one level"));

  const Validation one_fine_run = quick_validation(nested_profiles({8, 1}));
  CHECK(one_fine_run.coarse_only);
  CHECK_FALSE((one_fine_run.fine_only || one_fine_run.extrapolation));
  CHECK_THAT(one_fine_run.notes.back(), Contains("three levels"));

  CHECK_THROWS_WITH(quick_validation(nested_profiles({2})), Contains("too few runs"));
  CHECK_THROWS_WITH(validate(nested_profiles({8, 4}), {.folds = 1}),
                    Contains("folds is 1; it must be from 2"));
}

}  // namespace
}  // namespace ifc::testing
