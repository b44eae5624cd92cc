// Fits, training steps and predictions on the standard Heat study.
#include <optional>
#include <vector>

#include "base/tensor_file.hpp"
#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "workload.hpp"

namespace ifc::speed {
namespace {

const Dataset& heat_study() {
  const Task& heat = find_task("heat");
  static const Dataset study = training_set(heat, heat.meshes, heat.runs, 0);
  return study;
}

void whole_fit(benchmark::State& state, ModelKind kind, bool fast) {
  const Dataset& study = heat_study();
  repeat(state, [&] { train(study, {.model = kind, .fast = fast}); });
}

/// The mean over whole fits, without their set-up.
void training_step(benchmark::State& state) {
  std::optional<Trainer> trainer(heat_study());
  repeat(state, [&] {
    if (trainer->step()) return;
    state.PauseTiming();
    trainer.emplace(heat_study());
    state.ResumeTiming();
  });
}

/// Every call has new inputs, and a mesh that is `mesh_step` from the last call's.
void prediction(benchmark::State& state, double mesh_step, bool deviation) {
  constexpr std::size_t kQueries = 16;
  const auto runs = static_cast<std::size_t>(state.range(0));
  const std::vector<double> x = uniform_inputs(find_task("heat"), kQueries * runs, 1);
  Workspace workspace(heat_model());
  Matrix<float> y(runs, workspace.field_size());
  Matrix<float> spread(deviation ? runs : 0, workspace.field_size());
  std::size_t query = 0;
  repeat(state, [&] {
    query = (query + 1) % kQueries;
    workspace.predict(std::span(x).subspan(query * x.size() / kQueries, x.size() / kQueries),
                      64 + mesh_step * static_cast<double>(query), y.values(), spread.values());
  });
}

void small_output(benchmark::State& state, const Grid& grid) {
  const std::vector<double> x = uniform_inputs(find_task("heat"), 1, 1);
  Workspace workspace(heat_model(), grid);
  std::vector<float> y(workspace.field_size());
  repeat(state, [&] { workspace.predict(x, 64, y); });
}

/// Heat's last value, as a study of its own.
Model scalar_model() {
  Dataset study = heat_study();
  for (Level& level : study.levels) {
    std::vector<double> field(level.grid.nodes());
    std::vector<double> last(level.runs);
    for (std::size_t run = 0; run < level.runs; ++run) {
      level.read_field(run, field);
      last[run] = field.back();
    }
    level = {level.label, level.runs, level.x, last, {}};
  }
  return train(study);
}

void scalar(benchmark::State& state, bool deviation) {
  static const Model model = scalar_model();
  const auto runs = static_cast<std::size_t>(state.range(0));
  const std::vector<double> x = uniform_inputs(find_task("heat"), runs, 1);
  Workspace workspace(model);
  std::vector<float> y(runs);
  std::vector<float> spread(deviation ? runs : 0);
  repeat(state, [&] { workspace.predict(x, 64, y, spread); });
}

BENCHMARK_CAPTURE(small_output, probe, Grid{{1}, {0.3, 0.4}});
BENCHMARK_CAPTURE(small_output, grid, Grid{{8, 8}});
BENCHMARK_CAPTURE(scalar, mean, false)->Arg(1)->Arg(128);
BENCHMARK_CAPTURE(scalar, band, true)->Arg(1)->Arg(128);
BENCHMARK_CAPTURE(whole_fit, gpode, ModelKind::gpode, false);
BENCHMARK_CAPTURE(whole_fit, fast, ModelKind::gpode, true);
BENCHMARK(training_step);
BENCHMARK_CAPTURE(prediction, same_mesh, 0, false)->Arg(1)->Arg(32)->Arg(128);
BENCHMARK_CAPTURE(prediction, new_mesh, 1, false)->Arg(1);
BENCHMARK_CAPTURE(prediction, with_deviation, 0, true)->Arg(1);

}  // namespace

const Model& heat_model() {
  static const Model model = train(heat_study());
  return model;
}

std::size_t heat_basis_rows() {
  static const std::size_t rows =
      TensorFileReader(heat_model().save()).shape("output.0.decoding.basis", 2)[0];
  return rows;
}

}  // namespace ifc::speed
