#include <catch2/catch.hpp>

#include "ifc/design.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "ifc/validate.hpp"
#include "studies/formulas.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

std::span<double> run_of(Level& level, std::size_t row) {
  return std::span(fields_of(level)).subspan(row * level.grid.nodes(), level.grid.nodes());
}

void scale_run(Level& level, std::size_t row, double factor) {
  for (double& y : run_of(level, row)) y *= factor;
}

Study without_rows(Study study, std::size_t level, const Sizes& rows) {
  Sizes others;
  for (std::size_t row = 0; row < study.train.levels[level].runs; ++row) {
    if (std::count(rows.begin(), rows.end(), row) == 0) others.push_back(row);
  }
  study.train.levels[level] = with_rows(study.train.levels[level], others);
  return study;
}

/// The model names just those runs, and is as good as one that never had them.
void check_left_out(const Study& study, std::size_t level, const Sizes& rows) {
  const Model model = train(study.train, {.fast = true});
  CHECK_THAT(warnings_of(model),
             Catch::Contains("left out " + std::to_string(rows.size()) + " run"));
  for (const std::size_t row : rows)
    CHECK_THAT(warnings_of(model), Catch::Contains("row " + std::to_string(row + 1) + " of"));
  CHECK(evaluate(model, study.test)[0].overall.rms ==
        Approx(test_error(without_rows(study, level, rows), {.fast = true}).rms));
  CHECK_NOTHROW(require_training_runs(model, study.train));
}

/// The worst miss of a level's values, in deviations.
double worst_miss(const Model& model, const Level& level) {
  Workspace workspace(model, level.grid);
  std::vector<double> y(level.runs * level.grid.nodes()), deviation(y.size());
  workspace.predict(level.x, level.label, std::span(y), std::span(deviation));
  double worst = 0;
  for (std::size_t j = 0; j < y.size(); ++j)
    worst = std::max(worst, std::abs(y[j] - level.value(j)) / (deviation[j] + 1e-3));
  return worst;
}

/// The coarsest level gains a run in a corner, where only it has run away.
Study lone_runaway(double factor) {
  Study study = random_study(smooth_line);
  Level& coarse = study.train.levels[0];
  std::fill_n(&coarse.x[3 * 50], 3, 1.0);
  coarse = solved(smooth_line, coarse.label, coarse.x);
  scale_run(coarse, 50, factor);
  return study;
}

TEST_CASE("a failed run is left out and named, on any level") {
  const std::size_t level = GENERATE(0, 1, 2);
  const std::string fault =
      GENERATE("zeros", "thousandfold", "sentinel", "huge", "stopped early", "copy");
  CAPTURE(level, fault);
  Study study = random_study(smooth_line);
  Level& spoilt = study.train.levels[level];
  scale_run(spoilt, 2,
            fault == "zeros"           ? 0
            : fault == "thousandfold"  ? 1000
            : fault == "stopped early" ? 0.9
                                       : 1);
  if (fault == "sentinel" || fault == "huge") run_of(spoilt, 2)[5] = fault == "huge" ? 1e30 : -9999;
  if (fault == "copy")
    std::copy_n(run_of(spoilt, 4).begin(), spoilt.grid.nodes(), run_of(spoilt, 2).begin());
  check_left_out(study, level, {2});
}

TEST_CASE("two runs whose files were swapped are left out, on any level") {
  const std::size_t level = GENERATE(0, 1, 2);
  Study study = random_study(smooth_line);
  Level& spoilt = study.train.levels[level];
  std::swap_ranges(run_of(spoilt, 0).begin(), run_of(spoilt, 0).end(), run_of(spoilt, 3).begin());
  check_left_out(study, level, {0, 3});
}

TEST_CASE("runs that diverged are left out, however many and wherever they lie") {
  Study study = random_study(smooth_line);
  const auto [level, least] = GENERATE(table<std::size_t, double>({{0, 0.4}, {0, 0.8}, {2, 0.6}}));
  Sizes rows;
  for (std::size_t row = 0; row < study.train.levels[level].runs; ++row) {
    if (study.train.levels[level].x[3 * row] < least) continue;
    scale_run(study.train.levels[level], rows.emplace_back(row), 1e30);
  }
  REQUIRE(rows.size() > 1);
  check_left_out(study, level, rows);
  const Model paper = train(study.train, {.model = ModelKind::gpode_plain, .iterations = 2});
  CHECK(paper.info().outliers.size() == rows.size());
}

TEST_CASE("runs that diverged to all sizes are left out, though no gap shows among them") {
  Study study = random_study(smooth_line);
  Sizes rows;
  for (std::size_t k = 0; k < 20; ++k)
    scale_run(study.train.levels[0], rows.emplace_back(21 + 2 * k), std::pow(10, 2 + k));
  check_left_out(study, 0, rows);
}

TEST_CASE("one of only three fine runs is found by the steps before it") {
  Study study = random_study(smooth_line, {{12, 60}, {24, 20}, {48, 3}});
  scale_run(study.train.levels[2], 1, 0.8);
  check_left_out(study, 2, {1});
}

TEST_CASE("a sweep over a symmetric input, or along a plateau, has no copies") {
  std::vector<double> design{0.5, 0.5, 0.5};
  for (std::size_t i = 0; i < 18; ++i) {
    design.insert(design.end(), 3, 0.5);
    design[design.size() - 3 + i / 6] = std::array{0.0, 0.2, 0.35, 0.6, 0.75, 1.0}[i % 6];
  }
  const Solver solver = [](Inputs x, double mesh) {
    return smooth_line(std::array{std::pow(2 * x[0] - 1, 4), std::min(x[1], 0.7), x[2]}, mesh);
  };
  const Dataset dataset = study_on(solver, {{12, 19}, {24, 8}}, design).train;
  CHECK(train(dataset, {.fast = true}).info().outliers.empty());
}

TEST_CASE("several failures of unlike kinds are all found, and validation passes them over") {
  Study study = random_study(smooth_line);
  run_of(study.train.levels[0], 30)[3] = -9999;
  scale_run(study.train.levels[0], 41, 0);
  scale_run(study.train.levels[2], 0, 1e6);
  CHECK_THAT(warnings_of(train(study.train, {.fast = true})), Catch::Contains("left out 3 runs"));
  const Validation validation = validate(study.train, {.training = {.fast = true}});
  CHECK(validation.runs.size() == 5);
  CHECK(validation.expected.relative < 0.01);
  CHECK(warnings_of(train(study.train, {.fast = true, .ingredients = {.failed_runs = false}}))
            .empty());
  study.train.trust = {Trust::runs};
  CHECK(train(study.train, {.fast = true}).info().levels[0].runs == 60);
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

TEST_CASE("a regime of one level may be a hundred million times the rest") {
  const Solver solver = [](Inputs x, double mesh) {
    return std::vector{(x[0] > 0.75 ? 1e8 : 1) * (1 + x[1] + 1 / mesh)};
  };
  CHECK(train(random_study(solver, {{12, 40}}).train, {.fast = true}).info().outliers.empty());
}

TEST_CASE("a lone runaway stays if another mesh bears it out, and the band holds it") {
  Study study = random_study(smooth_line);
  const double factor = GENERATE(4.0, 300.0);
  for (const std::size_t level : {0, 1}) scale_run(study.train.levels[level], 12, factor);
  const Model model = train(study.train, {.fast = true});
  CHECK(model.info().outliers.empty());
  for (const std::size_t level : {0, 1})
    CHECK(worst_miss(model, with_rows(study.train.levels[level], {12})) < 3);
}

TEST_CASE("where a lone run may be real, the band nearby covers both readings") {
  const double factor = GENERATE(4.0, 100.0);
  const Study study = lone_runaway(factor);
  const Model whole = Model::load(train(study.train, {.fast = true}).save());
  REQUIRE(whole.info().outliers.size() == 1);
  const Outlier& outlier = whole.info().outliers[0];
  CHECK((outlier.verdict == Verdict::doubtful && outlier.fitted == (factor < 10)));
  CHECK(outlier.x == std::vector{1.0, 1.0, 1.0});

  const std::vector<double> near{0.98, 0.99, 0.98}, far{0.3, 0.4, 0.5};
  for (const Model& model : {whole, Model::load(pack(whole))}) {
    for (const double mesh : {12, 48}) {
      Level reading = solved(smooth_line, mesh, near);
      CHECK(worst_miss(model, reading) < 2);
      scale_run(reading, 0, factor);
      CHECK(worst_miss(model, reading) < 2);
    }
    Workspace workspace(model);
    std::vector<double> y(48), deviation(48);
    CHECK(
        count_allocations([&] {
          if (workspace.predict(near, 48, std::span(y), std::span(deviation)).runs_near_outliers !=
              1)
            y.clear();
        }) == 0);
    REQUIRE(y.size() == 48);
    CHECK(workspace.predict(far, 48, std::span(y)).runs_near_outliers == 0);
  }
  if (outlier.fitted) return;

  CHECK(band_width(whole, far, 48) < 0.01);
  CHECK(suggest(whole, study.train).runs.back().error_left < 0.95);
  Quantities quantities(whole, {"mean()", "max()"});
  std::array<double, 2> values{}, deviations{};
  CHECK(quantities.predict(near, 48, values, deviations).runs_near_outliers == 1);
  CHECK(2 * deviations[0] > (factor - 1) * values[0]);
  CHECK(2 * deviations[1] > (factor - 1) * values[1] / 2);
}

TEST_CASE("the only run off the line of the others is no failure, however exactly they agree") {
  std::vector<double> design{0, 0};
  for (int k = 1; k < 11; ++k) design.insert(design.end(), {k / 10.0, 2.2 - k / 5.0});
  const Solver sum = [](Inputs x, double) { return std::vector{2 + x[0] + x[1]}; };
  CHECK(train(study_on(sum, {{8, 11}}, design, 2).train, {.fast = true}).info().outliers.empty());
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

TEST_CASE("runs that repeat by symmetry, or span thirty decades, are no failures") {
  std::vector<double> design = random_inputs(40, 3, 7);
  for (std::size_t i = 0; i < 3; ++i) design[3 * 30 + i] = design[3 * 31 + (i < 2 ? 1 - i : i)];
  const Solver solver =
      GENERATE(Solver([](Inputs x, double mesh) {
                 return smooth_line(std::array{x[0] * x[1], x[0] + x[1], x[2]}, mesh);
               }),
               Solver([](Inputs x, double mesh) {
                 return std::vector{std::pow(10, 30 * x[0]) * (1 + x[1] / mesh)};
               }));
  CHECK(train(study_on(solver, {{12, 40}, {24, 8}}, design).train, {.fast = true})
            .info()
            .outliers.empty());
}

}  // namespace
}  // namespace ifc::testing
