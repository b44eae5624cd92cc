// Fits, training steps and predictions on the standard Heat study.
#include <optional>
#include <vector>

#include "ifc/simulators.hpp"
#include "ifc/train.hpp"
#include "tensors/tensor_file.hpp"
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
      TensorFileReader(heat_model().save()).shape("decoding.basis", 2)[0];
  return rows;
}

}  // namespace ifc::speed
