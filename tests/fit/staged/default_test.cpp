#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/band_checks.hpp"
#include "fit/ridge_study.hpp"
#include "fit/wave_study.hpp"
#include "ifc/evaluate.hpp"
#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "support/allocations.hpp"
#include "support/opposed_threads.hpp"

namespace ifc::testing {
namespace {

Dataset full_heat_study() {
  const Task& heat = find_task("heat");
  return training_set(heat, heat.meshes, heat.runs, 0);
}

}  // namespace

TEST_CASE("On Heat the default beats the finest solver beyond its mesh, in a small file",
          "[slow]") {
  const Model model = train(full_heat_study());
  const Dataset truth = test_set(find_task("heat"), std::vector<std::size_t>{48, 64, 128}, 64, 1);
  const std::vector<LevelErrors> errors = evaluate(model, truth);
  CHECK(errors[0].overall.relative < 0.002);
  CHECK(errors[1].overall.relative < 0.002);
  // The solver at mesh 64 is 0.010 from the one at 128.
  CHECK(errors[2].overall.relative < 0.0035);
  // An honest half-width is 2, and five fine runs leave it uncertain by a factor of two or three.
  for (const Level& level : truth.levels) check_band(model, level, 0.85, 8);
  CHECK(model.info().made_of.back() == "no neural ODE");
  CHECK(model.info().order.value_or(0) == Approx(1).margin(0.25));
  CHECK(model.save().size() <= 1'000'000);
}

TEST_CASE("The neural ODE is blended in where it helps, and is saved", "[slow]") {
  const Dataset truth{{ridge_level(16, 200)}};
  const Model blended = train(ridge_study());
  const Model kernels_alone = train(ridge_study(), {.ingredients = {.neural_ode = false}});
  CHECK(blended.info().rank == 20);
  CHECK(kernels_alone.info().rank == 0);
  CHECK(evaluate(blended, truth)[0].overall.rms <
        0.5 * evaluate(kernels_alone, truth)[0].overall.rms);
  CHECK_THAT(blended.info().made_of.back(), Catch::StartsWith("a neural ODE of rank 20"));
  check_band(blended, truth.levels[0], 0.85, 6);
  const std::vector<double>& x = truth.levels[0].x;
  CHECK((predict(Model::load(blended.save()), x, 20) == predict(blended, x, 20)));
}

TEST_CASE("The default trains and predicts without allocation, but to begin a network", "[slow]") {
  const bool is_heat = GENERATE(true, false);
  const Dataset dataset = is_heat ? full_heat_study() : ridge_study();
  Trainer trainer(dataset);
  std::size_t allocating_steps = 0;
  for (bool running = true; running;) {
    allocating_steps += count_allocations([&] { running = trainer.step(); }) > 0 ? 1 : 0;
  }
  CHECK(allocating_steps == (is_heat ? 0 : 1));

  const Model model = trainer.model();
  const Level& level = dataset.levels[0];
  for (const Grid& grid :
       {model.info().grid, Grid{std::vector<std::size_t>(level.grid.shape.size(), 90)}}) {
    Workspace workspace(model, grid);
    std::vector<double> y(level.runs * workspace.field_size());
    std::vector<double> deviation = y;
    CHECK(count_allocations([&] {
            for (const double mesh : {12, 64, 100}) workspace.predict(level.x, mesh, y, deviation);
          }) == 0);
  }
}

TEST_CASE("A seed gives the same default model on two threads, and when it is watched",
          "[threads]") {
  const Dataset dataset =
      GENERATE(true, false) ? wave_study({{8, 40}, {16, 17}, {32, 3}}, {{30, 40}}) : ridge_study();
  TrainOptions options{.rank = 4, .seed = 5, .iterations = 24};
  const Model alone = train(dataset, options);

  OpposedThreads threads;
  options.executor = &threads;
  Trainer watched(dataset, options);
  double fraction = 0;
  do {
    CHECK(watched.progress().fraction >= fraction);
    fraction = watched.progress().fraction;
    if (watched.progress().iteration % 7 == 0)
      CHECK(std::isfinite(predict(watched.model(), dataset.levels[1].x).front()));
  } while (watched.step());
  CHECK(watched.progress().fraction == 1);
  CHECK((watched.model().save() == alone.save()));
}

TEST_CASE("The default is continuous in the mesh, through its levels") {
  const Model model =
      train(wave_study({{8, 30}, {12, 15}, {16, 10}, {32, 5}}, {{20}}), {.fast = true});
  const std::vector<double> x{0.4, 1.3};
  for (const double mesh : {8, 12, 16, 32}) {
    CHECK_THAT(predict(model, x, mesh - 1e-6),
               Catch::Approx(predict(model, x, mesh + 1e-6)).margin(1e-5));
  }
}

TEST_CASE("More runs than the basis is sampled from lose nothing", "[slow]") {
  const Model model = train(wave_study({{8, 900}, {16, 300}}, {{700}}));
  Random random(2);
  CHECK(evaluate(model, {{wave_level(16, 50, {{700}}, random)}})[0].overall.relative < 1e-4);
}

TEST_CASE("Levels that are fitted exactly do not widen the band between the others", "[slow]") {
  const Task& task = find_task("poisson-paper");
  const Level truth = test_set(task, std::vector<std::size_t>{48}, 32, 1).levels[0];
  for (const std::uint64_t seed : {0, 1, 2}) {
    check_band(train(training_set(task, task.meshes, task.runs, seed)), truth, 0.9, 30);
  }
}

TEST_CASE("Two runs give a band that is wide away from them") {
  Random random(2);
  const Model model = train(wave_study({{8, 2}}, {{20}}));
  check_band(model, wave_level(8, 50, {{20}}, random), 0.8, 20);
}

TEST_CASE("Fields that shrink with the spacing are followed to their limit") {
  Dataset dataset = wave_study({{16, 30}, {32, 15}, {64, 8}}, {{20}});
  for (Level& level : dataset.levels) {
    for (double& y : std::get<0>(level.y)) y /= level.label * level.label;
  }
  const Model model = train(dataset, {.fast = true});
  const std::vector<double> x{0.4, 1.3};
  CHECK(predict(model, x, 64)[5] / predict(model, x, 128)[5] == Approx(4).epsilon(0.1));
  CHECK(std::abs(predict(model, x, INFINITY)[5]) < 0.05 * std::abs(predict(model, x, 64)[5]));
}

TEST_CASE("A query that cannot be answered is refused with its cause") {
  const Model model = train(wave_study({{8, 10}, {16, 5}}, {{20}}), {.fast = true});
  CHECK_THROWS_WITH(predict(model, std::vector{0.5, 1.0, 2.0}), Catch::Contains("takes 2 inputs"));
  CHECK_THROWS_WITH(predict(model, std::vector<double>{0.5, NAN}),
                    Catch::Contains("\"x2\" of query 1"));
  CHECK_THROWS_WITH(predict(model, std::vector{0.5, 1.0}, -3), Catch::Contains("far outside"));
  CHECK_THROWS_WITH(predict(model, std::vector{0.5, 1.0}, NAN), Catch::Contains("not a number"));
  std::vector<double> too_short(19);
  CHECK_THROWS_WITH(Workspace(model).predict(std::vector{0.5, 1.0}, 16, too_short),
                    Catch::Contains("need an output of 20"));
}

}  // namespace ifc::testing
