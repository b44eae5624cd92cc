#include <catch2/catch.hpp>
#include <cmath>
#include <optional>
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

TEST_CASE("On Heat the default beats the finest solver beyond its mesh, in a small file") {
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

TEST_CASE("A ridge kernel or the neural ODE joins the ensemble where it helps, and is saved") {
  const bool by_network = GENERATE(false, true);
  const Dataset truth{{ridge_level(16, 200)}};
  const Model joined = train(ridge_study(), {.ingredients = {.ridge_kernel = !by_network}});
  const Model plain =
      train(ridge_study(), {.ingredients = {.neural_ode = false, .ridge_kernel = false}});
  CHECK(joined.info().rank == (by_network ? 20 : 0));
  CHECK(plain.info().rank == 0);
  CHECK(evaluate(joined, truth)[0].overall.rms < 0.5 * evaluate(plain, truth)[0].overall.rms);
  if (by_network)
    CHECK_THAT(joined.info().made_of.back(), Catch::StartsWith("a neural ODE of rank 20"));
  if (!by_network) CHECK_THAT(joined.info().made_of.front(), Catch::Contains("ridge"));
  check_band(joined, truth.levels[0], 0.85, by_network ? 6 : 20);
  const std::vector<double>& x = truth.levels[0].x;
  CHECK((predict(Model::load(joined.save()), x, 20) == predict(joined, x, 20)));
}

TEST_CASE("A network that is no better than chance gets no weight") {
  Random random(GENERATE(1, 2, 3, 4));
  Dataset dataset = wave_study({{8, 60}, {16, 25}}, {{12}});
  for (Level& level : dataset.levels) {
    for (double& y : std::get<0>(level.y)) y += 0.2 * random.normal();
  }
  CHECK_THAT(train(dataset).info().made_of.back(), Catch::Contains("did not favour it"));
}

TEST_CASE("The default is the same for every seed") {
  const auto predictions = [](std::uint64_t seed) {
    return predict(
        train(ridge_study(), {.seed = seed, .iterations = 150, .ingredients = kNoRidges}),
        ridge_level(16, 5).x);
  };
  CHECK((predictions(1) == predictions(2)));
}

TEST_CASE("All long work is done in steps, and the finished model is only handed over") {
  const Dataset dataset = full_heat_study();
  std::optional<Trainer> trainer;
  // Checking the levels against each other takes a few; preparing the runs takes thousands.
  const std::size_t to_begin = count_allocations([&] { trainer.emplace(borrowed(dataset)); });
  const std::size_t to_step = count_allocations([&] {
    while (trainer->step()) {
    }
  });
  CHECK(4 * to_begin < to_step);
  CHECK(count_allocations([&] { static_cast<void>(trainer->model()); }) == 0);
}

TEST_CASE("The default's iterations and predictions make no allocation") {
  const int study = GENERATE(0, 1, 2);
  const Dataset dataset = study == 0 ? full_heat_study() : ridge_study();
  Trainer trainer(dataset, {.ingredients = {.ridge_kernel = study < 2}});
  std::size_t iterations = 0;
  for (bool running = true; running;) {
    const std::size_t before = trainer.progress().iteration;
    const std::size_t allocations = count_allocations([&] { running = trainer.step(); });
    if (allocations == 0) iterations += trainer.progress().iteration - before;
  }
  CHECK(iterations > 50);
  CHECK(iterations == trainer.progress().iteration);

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

TEST_CASE("The default model is the same on two threads, and when it is watched", "[threads]") {
  const Dataset dataset =
      GENERATE(true, false) ? wave_study({{8, 40}, {16, 17}, {32, 3}}, {{30, 40}}) : ridge_study();
  TrainOptions options{.rank = 4, .iterations = 24};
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

TEST_CASE("More runs than the basis is sampled from lose nothing") {
  const Model model = train(wave_study({{8, 900}, {16, 300}}, {{700}}));
  Random random(2);
  CHECK(evaluate(model, {{wave_level(16, 50, {{700}}, random)}})[0].overall.relative < 1e-4);
}

TEST_CASE("Levels that are fitted exactly do not widen the band between the others") {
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
