#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "fit/wave_study.hpp"
#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "support/allocations.hpp"
#include "support/opposed_threads.hpp"
#include "support/random_matrix.hpp"

namespace ifc::testing {
namespace {

double wave_error(const Model& model, double mesh) {
  Random random(9);
  const Level truth = wave_level(mesh, 20, model.info().grid, random);
  const std::vector<double> predicted = predict(model, truth.x, mesh);
  const auto& y = std::get<std::vector<double>>(truth.y);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    error += (predicted[i] - y[i]) * (predicted[i] - y[i]);
    size += y[i] * y[i];
  }
  return std::sqrt(error / size);
}

}  // namespace

TEST_CASE("The paper's models learn a wave at trained and unseen meshes") {
  const TrainOptions options{
      .model = GENERATE(ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi),
      .rank = 6,
      .fast = true};
  CAPTURE(name(options.model));
  const Grid grid{{6, 10}};
  // Mesh 8 is 0.12 from mesh 32, and mesh 16 is 0.04 from it.
  SECTION("three levels") {
    const Model model = train(wave_study({{8, 40}, {16, 20}, {32, 8}}, grid), options);
    // The worst is 0.0148 to 0.0155 by the instruction set. The nearest level is 0.027 from
    // mesh 12.
    for (const double mesh : {8, 12, 32}) CHECK(wave_error(model, mesh) < 0.02);
  }
  SECTION("every run at its own mesh") {
    const Model model = train(graded_wave_study(60, grid), options);
    for (const double mesh : {10, 20, 30}) CHECK(wave_error(model, mesh) < 0.015);
  }
  SECTION("one level") {
    CHECK(wave_error(train(wave_study({{16, 40}}, grid), options), 16) < 0.015);
  }
  SECTION("one output") {
    CHECK(wave_error(train(wave_study({{8, 40}, {32, 10}}, {}), options), 32) < 0.03);
  }
}

TEST_CASE("The paper's models survive a file, threads, and a look at every step", "[threads]") {
  TrainOptions options{
      .model = GENERATE(ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi),
      .rank = 3,
      .iterations = 15};
  CAPTURE(name(options.model));
  const Dataset dataset = wave_study({{8, 9}, {16, 5}, {32, 2}}, {{50, 60}});
  const Model model = train(dataset, options);
  CHECK(model.info().training.iterations == 15);
  const std::vector<double> x{0.3, 1.5};
  CHECK((predict(Model::load(model.save()), x, 24) == predict(model, x, 24)));

  // One run into floats takes a path of its own, through a packed copy of a fixed basis.
  Workspace workspace(model);
  std::vector<float> single(workspace.field_size());
  workspace.predict(x, 24, single);
  CHECK(largest_difference(Matrix<double>(FloatView{single.data(), 1, single.size()}),
                           {predict(model, x, 24).data(), 1, single.size()}) < 1e-5);

  OpposedThreads threads;
  options.executor = &threads;
  Trainer watched(dataset, options);
  do {
    CHECK(std::isfinite(predict(watched.model(), x).front()));
  } while (watched.step());
  CHECK((watched.model().save() == model.save()));
}

TEST_CASE("The paper's models train and predict on Heat without allocation") {
  const ModelKind kind = GENERATE(ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi);
  CAPTURE(name(kind));
  const Task& heat = find_task("heat");
  const Dataset dataset = training_set(heat, heat.meshes, heat.runs, 0);
  Trainer trainer(dataset, {.model = kind, .iterations = 120});
  // Steps also prepare the runs and assemble the model, which are not iterations.
  std::size_t iterations = 0, allocations = 0;
  for (bool more = true; more;) {
    const std::size_t before = trainer.progress().iteration;
    const std::size_t own = count_allocations([&] { more = trainer.step(); });
    if (trainer.progress().iteration == before) continue;
    ++iterations;
    allocations += own;
  }
  CHECK(iterations > 50);
  CHECK(allocations == 0);

  const Model model = trainer.model();
  Workspace workspace(model);
  std::vector<float> y(100 * workspace.field_size());
  std::vector<float> deviation = y;
  CHECK(count_allocations([&] {
          for (const double mesh : {64, 100})
            workspace.predict(dataset.levels[0].x, mesh, y, deviation);
        }) == 0);
}

}  // namespace ifc::testing
