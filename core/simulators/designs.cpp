#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "ifc/simulators.hpp"
#include "numerics/random.hpp"
#include "simulators/solvers.hpp"

namespace ifc {
namespace {

constexpr std::uint64_t kHypercubeStream = 101;
constexpr std::uint64_t kUniformStream = 102;

std::vector<double> empty_design(const Task& task, std::size_t count) {
  constexpr std::size_t max_runs = 10'000'000;
  if (count > max_runs) fail("a design of ", count, " runs is past the limit of ", max_runs);
  return std::vector<double>(count * task.inputs.size());
}

Dataset empty_study(const Task& task, std::span<const std::size_t> meshes) {
  if (meshes.empty()) fail("a study of ", task.name, " needs at least one mesh");
  Dataset study{.centering = task.centering};
  for (const TaskInput& input : task.inputs) study.inputs.emplace_back(input.name);
  study.channels.assign(task.channels.begin(), task.channels.end());
  return study;
}

Level named_level(const Task& task, std::span<const double> x, std::size_t mesh,
                  Executor* executor) {
  Level level = simulate(task, x, mesh, executor);
  level.grid.axis_names.assign(task.axes.begin(), task.axes.end());
  return level;
}

}  // namespace

std::vector<double> latin_hypercube(const Task& task, std::size_t count, std::uint64_t seed) {
  std::vector<double> x = empty_design(task, count);
  Random random(seed, kHypercubeStream);
  std::vector<std::size_t> strata(count);
  for (std::size_t j = 0; j < task.inputs.size(); ++j) {
    const TaskInput& input = task.inputs[j];
    std::iota(strata.begin(), strata.end(), 0);
    random.shuffle(strata);
    for (std::size_t run = 0; run < count; ++run) {
      const double share =
          (static_cast<double>(strata[run]) + random.uniform()) / static_cast<double>(count);
      x[run * task.inputs.size() + j] = input.low + share * (input.high - input.low);
    }
  }
  return x;
}

std::vector<double> uniform_inputs(const Task& task, std::size_t count, std::uint64_t seed) {
  std::vector<double> x = empty_design(task, count);
  Random random(seed, kUniformStream);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const TaskInput& input = task.inputs[i % task.inputs.size()];
    x[i] = input.low + random.uniform() * (input.high - input.low);
  }
  return x;
}

Dataset training_set(const Task& task, std::span<const std::size_t> meshes,
                     std::span<const std::size_t> runs, std::uint64_t seed, Executor* executor) {
  Dataset study = empty_study(task, meshes);
  if (runs.size() != meshes.size()) {
    fail("there are ", meshes.size(), " meshes but ", runs.size(), " run counts; give one a mesh");
  }
  if (std::find(runs.begin(), runs.end(), 0) != runs.end()) {
    fail("every mesh needs at least one run; leave out a mesh that has none");
  }
  for (std::size_t t = 0; t < meshes.size(); ++t) simulators::check_size(task, runs[t], meshes[t]);
  const std::vector<double> x =
      latin_hypercube(task, *std::max_element(runs.begin(), runs.end()), seed);
  for (std::size_t t = 0; t < meshes.size(); ++t) {
    study.levels.push_back(
        named_level(task, std::span(x).first(runs[t] * task.inputs.size()), meshes[t], executor));
  }
  return study;
}

Dataset test_set(const Task& task, std::span<const std::size_t> meshes, std::size_t runs,
                 std::uint64_t seed, Executor* executor) {
  Dataset study = empty_study(task, meshes);
  if (runs == 0) fail("a test set needs at least one run");
  for (const std::size_t mesh : meshes) simulators::check_size(task, runs, mesh);
  const std::vector<double> x = uniform_inputs(task, runs, seed);
  for (const std::size_t mesh : meshes)
    study.levels.push_back(named_level(task, x, mesh, executor));
  return study;
}

}  // namespace ifc
