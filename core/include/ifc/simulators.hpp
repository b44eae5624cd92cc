#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/parallel.hpp"

namespace ifc {

struct TaskInput {
  std::string_view name;
  double low = 0;
  double high = 0;
};

/// A benchmark problem and its standard study.
struct Task {
  std::string_view name;
  std::string_view description;
  std::vector<TaskInput> inputs;
  std::vector<std::string_view> axes;      ///< What the two axes of a field mean.
  std::vector<std::string_view> channels;  ///< Empty without a channel axis.
  Centering centering = Centering::node;
  std::vector<std::size_t> meshes;  ///< Coarse to fine.
  std::vector<std::size_t> runs;    ///< At each mesh.
  std::size_t test_runs = 0;
  std::size_t smallest_mesh = 0;  ///< The solver takes any whole mesh from here...
  std::size_t largest_mesh = 0;   ///< ...to here.
  std::vector<Caption> captions = {};

  [[nodiscard]] std::size_t channel_count() const { return channels.empty() ? 1 : channels.size(); }
};

/// heat, poisson, poisson-paper, burgers, topopt, navier-stokes and shock-tube.
std::span<const Task> tasks();
/// Throws an Error that lists the names.
const Task& find_task(std::string_view name);

/// Solves the task for each row of x, (runs, inputs), on a mesh x mesh grid. Inputs may lie
/// outside the task's ranges; it throws an Error for a mesh or a run that it cannot solve.
Level simulate(const Task& task, std::span<const double> x, std::size_t mesh,
               Executor* executor = nullptr);

/// Input designs, (count, inputs), inside the task's ranges.
std::vector<double> latin_hypercube(const Task& task, std::size_t count, std::uint64_t seed);
std::vector<double> uniform_inputs(const Task& task, std::size_t count, std::uint64_t seed);

/// A nested study: each level runs the first inputs of one Latin hypercube.
Dataset training_set(const Task& task, std::span<const std::size_t> meshes,
                     std::span<const std::size_t> runs, std::uint64_t seed,
                     Executor* executor = nullptr);
/// The same uniform inputs at every mesh, independent of any training set's.
Dataset test_set(const Task& task, std::span<const std::size_t> meshes, std::size_t runs,
                 std::uint64_t seed, Executor* executor = nullptr);

}  // namespace ifc
