#include <catch2/catch.hpp>

#include "ifc/validate.hpp"
#include "studies/formulas.hpp"

namespace ifc::testing {
namespace {

std::span<double> run_of(Level& level, std::size_t row) {
  return std::span(fields_of(level)).subspan(row * level.grid.nodes(), level.grid.nodes());
}

TEST_CASE("a failed run is left out and named, on any level") {
  const std::size_t level = GENERATE(0, 1, 2);
  const std::string fault = GENERATE("zeros", "thousandfold", "sentinel", "huge");
  CAPTURE(level, fault);
  Study study = random_study(smooth_line);
  Study without = study;
  Sizes others;
  for (std::size_t row = 0; row < study.train.levels[level].runs; ++row) {
    if (row != 2) others.push_back(row);
  }
  without.train.levels[level] = with_rows(study.train.levels[level], others);

  const std::span<double> run = run_of(study.train.levels[level], 2);
  for (double& y : run) y *= fault == "zeros" ? 0 : fault == "thousandfold" ? 1000 : 1;
  if (fault == "sentinel" || fault == "huge") run[5] = fault == "huge" ? 1e30 : -9999;
  const Model model = train(study.train, {.fast = true});
  CHECK_THAT(warnings_of(model), Catch::Contains("left out 1 run") && Catch::Contains("row 3 of"));
  CHECK(evaluate(model, study.test)[0].overall.rms ==
        Approx(test_error(without, {.fast = true}).rms));
  CHECK_NOTHROW(require_training_runs(model, study.train));
}

TEST_CASE("several failures of unlike kinds are all found, and validation passes them over") {
  Study study = random_study(smooth_line);
  run_of(study.train.levels[0], 30)[3] = -9999;
  for (double& y : run_of(study.train.levels[0], 41)) y = 0;
  for (double& y : run_of(study.train.levels[2], 0)) y *= 1e6;
  CHECK_THAT(warnings_of(train(study.train, {.fast = true})), Catch::Contains("left out 3 runs"));
  const Validation validation = validate(study.train, {.training = {.fast = true}});
  CHECK(validation.runs.size() == 5);
  CHECK(validation.expected.relative < 0.01);
  CHECK(warnings_of(train(study.train, {.fast = true, .ingredients = {.failed_runs = false}}))
            .empty());
}

TEST_CASE("a failure among many runs is found, though the sample misses it") {
  Study study = random_study(smooth_line, {{8, 3000}});
  for (const std::size_t row : {11, 1500, 2999}) run_of(study.train.levels[0], row)[1] = -9999;
  CHECK_THAT(warnings_of(train(study.train, {.fast = true})), Catch::Contains("left out 3 runs"));
}

TEST_CASE("the runs beyond a real jump are kept, however few, and even if they are zero") {
  const double threshold = GENERATE(1.0, 1.4, 1.6);
  const double factor = GENERATE(0.0, 5.0, 1000.0);
  CAPTURE(threshold, factor);
  const Study study = random_study([&](Inputs x, double mesh) {
    std::vector<double> y = smooth_line(x, mesh);
    for (double& value : y) value *= x[0] + x[1] > threshold ? factor : 1;
    return y;
  });
  CHECK(warnings_of(train(study.train, {.fast = true})).empty());
}

TEST_CASE("a run without load is no failure") {
  std::vector<double> design = random_inputs(40, 3, 7);
  design[3 * 25] = 0;
  const Solver loaded = [](Inputs x, double mesh) {
    std::vector<double> y = smooth_line(x, mesh);
    for (double& value : y) value *= x[0];
    return y;
  };
  CHECK(warnings_of(train(study_on(loaded, {{12, 40}, {24, 8}}, design).train, {.fast = true}))
            .empty());
}

}  // namespace
}  // namespace ifc::testing
