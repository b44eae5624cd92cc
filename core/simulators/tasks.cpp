#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "base/message.hpp"
#include "ifc/simulators.hpp"
#include "numerics/random.hpp"
#include "simulators/solvers.hpp"

namespace ifc {
namespace {

using Solver = void (*)(std::span<const double> x, std::size_t n, std::span<double> field);

struct Catalogue {
  std::vector<Task> tasks;
  std::vector<Solver> solvers;

  void add(Solver solver, Task task) {
    solvers.push_back(solver);
    tasks.push_back(std::move(task));
  }
};

Catalogue make_catalogue() {
  Catalogue all;
  all.add(simulators::solve_heat,
          {.name = "heat",
           .description = "Heat spreading along a rod, with a prescribed flux at each end",
           .inputs = {{"flux_left", 0, 1}, {"flux_right", -1, 0}, {"diffusivity", 0.01, 0.1}},
           .axes = {"time", "space"},
           .meshes = {8, 16, 32, 64},
           .runs = {100, 50, 20, 5},
           .test_runs = 128,
           .smallest_mesh = 3,
           .largest_mesh = 4096,
           .captions = {{"value", "Temperature", "K"},
                        {"time", "Time", "s"},
                        {"space", "Position", "m"},
                        {"flux_left", "Left gradient", "K/m"},
                        {"flux_right", "Right gradient", "K/m"},
                        {"diffusivity", "Diffusivity", "m²/s"}}});
  Task poisson{
      .name = "poisson",
      .description = "Steady temperature of a square plate with fixed sides and a central source",
      .inputs = {{"side_y0", 0.1, 0.9},
                 {"side_y1", 0.1, 0.9},
                 {"side_x0", 0.1, 0.9},
                 {"side_x1", 0.1, 0.9},
                 {"source", 0.1, 0.9}},
      .axes = {"y", "x"},
      .meshes = {8, 16, 32, 64},
      .runs = {100, 50, 20, 5},
      .test_runs = 128,
      .smallest_mesh = 3,
      .largest_mesh = 2048,
      .captions = {{"value", "Temperature", "K"},
                   {"y", "y", "m"},
                   {"x", "x", "m"},
                   {"side_y0", "Bottom side", "K"},
                   {"side_y1", "Top side", "K"},
                   {"side_x0", "Left side", "K"},
                   {"side_x1", "Right side", "K"},
                   {"source", "Source", "K"}}};
  all.add(simulators::solve_poisson, poisson);
  poisson.name = "poisson-paper";
  poisson.description = "The paper's Poisson solver, whose field shrinks as the mesh is refined";
  all.add(simulators::solve_poisson_paper, poisson);
  all.add(simulators::solve_burgers,
          {.name = "burgers",
           .description = "A wave that steepens into a viscous shock, at Re = 10 + 500 x",
           .inputs = {{"reynolds_fraction", 0.001, 0.999}},
           .axes = {"space", "time"},
           .meshes = {16, 24, 32, 64},
           .runs = {100, 50, 20, 5},
           .test_runs = 128,
           .smallest_mesh = 12,  // Coarser ones blow up at high Re.
           .largest_mesh = 2048,
           .captions = {{"value", "Velocity", "m/s"},
                        {"space", "Position", "m"},
                        {"time", "Time / 3 s"},
                        {"reynolds_fraction", "(Re − 10) / 500"}}});
  all.add(simulators::solve_topopt,
          {.name = "topopt",
           .description = "The stiffest layout of material in an L-shaped bracket under one load",
           .inputs = {{"load_position", 0.1, 0.9}, {"load_angle", 0.1, 0.9}},
           .axes = {"y", "x"},
           .centering = Centering::cell,
           .meshes = {50, 60, 70, 80},
           .runs = {256, 128, 64, 32},
           .test_runs = 256,
           .smallest_mesh = 8,
           .largest_mesh = 512,
           .captions = {{"value", "Share of material"},
                        {"y", "y", "m"},
                        {"x", "x", "m"},
                        {"load_position", "Load position"},
                        {"load_angle", "Load angle / 90°"}}});
  all.add(simulators::solve_navier_stokes,
          {.name = "navier-stokes",
           .description = "Pressure in a square cavity of fluid stirred by four sliding walls",
           .inputs = {{"reynolds_fraction", 0.4, 0.6},
                      {"top_speed", 0.4, 0.6},
                      {"bottom_speed", 0.4, 0.6},
                      {"left_speed", 0.4, 0.6},
                      {"right_speed", 0.4, 0.6}},
           .axes = {"y", "x"},
           .channels = {"t5", "t10"},
           .centering = Centering::cell,
           .meshes = {32, 48, 64, 80},
           .runs = {256, 128, 64, 32},
           .test_runs = 128,
           .smallest_mesh = 8,
           .largest_mesh = 144,  // The time step is fixed.
           .captions = {{"t5", "Scaled pressure at 5 s"},
                        {"t10", "Scaled pressure at 10 s"},
                        {"y", "y", "m"},
                        {"x", "x", "m"},
                        {"reynolds_fraction", "(Re − 10) / 490"},
                        {"top_speed", "Top speed, scaled"},
                        {"bottom_speed", "Bottom speed, scaled"},
                        {"left_speed", "Left speed, scaled"},
                        {"right_speed", "Right speed, scaled"}}});
  all.add(
      simulators::solve_shock_tube,
      {.name = "shock-tube",
       .description = "The density of a gas after a diaphragm bursts: a fan, a contact and a shock",
       .inputs = {{"driver_pressure", 0.4, 1.6},
                  {"driven_density", 0.2, 0.4},
                  {"diaphragm", 0.3, 0.55}},
       .axes = {"time", "space"},
       .meshes = {32, 64, 128},
       .runs = {48, 16, 6},
       .test_runs = 64,
       .smallest_mesh = 8,
       .largest_mesh = 2048,
       .captions = {{"value", "Density", "kg/m³"},
                    {"time", "Time / 0.2 s"},
                    {"space", "Position", "m"},
                    {"driver_pressure", "Driver pressure", "Pa"},
                    {"driven_density", "Driven density", "kg/m³"},
                    {"diaphragm", "Diaphragm position", "m"}}});
  return all;
}

const Catalogue& catalogue() {
  static const Catalogue all = make_catalogue();
  return all;
}

void check_inputs(const Task& task, std::span<const double> x) {
  const std::size_t inputs = task.inputs.size();
  if (x.empty() || x.size() % inputs != 0) {
    fail(task.name, " takes ", inputs, " inputs a run, but was given ", x.size(), " values");
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(x[i])) {
      fail(task.name, ", run ", i / inputs + 1, ": ", task.inputs[i % inputs].name, " is ", x[i],
           ", but must be a finite number");
    }
  }
}

/// Throws an Error for a mesh that the solver does not take, or fields past the memory limit.
void check_size(const Task& task, std::size_t runs, std::size_t mesh) {
  if (mesh < task.smallest_mesh || mesh > task.largest_mesh) {
    fail(task.name, " cannot be solved at mesh ", mesh, "; choose one from ", task.smallest_mesh,
         " to ", task.largest_mesh);
  }
  constexpr double max_gigabytes = sizeof(void*) > 4 ? 16 : 1;
  const double gigabytes = static_cast<double>(runs) * 1e-9 *
                           static_cast<double>(task.channel_count() * mesh * mesh * sizeof(double));
  if (gigabytes > max_gigabytes) {
    fail(runs, " runs of ", task.name, " at mesh ", mesh, " take ", gigabytes,
         " GB, and the limit is ", max_gigabytes, " GB; solve fewer at a time");
  }
}

constexpr std::uint64_t kHypercubeStream = 101;
constexpr std::uint64_t kUniformStream = 102;

std::vector<double> empty_design(const Task& task, std::size_t count) {
  constexpr std::size_t max_runs = 10'000'000;
  if (count > max_runs) fail("a design of ", count, " runs is past the limit of ", max_runs);
  return std::vector<double>(count * task.inputs.size());
}

Dataset empty_study(const Task& task, std::span<const std::size_t> meshes) {
  if (meshes.empty()) fail("a study of ", task.name, " needs at least one mesh");
  Dataset study{.centering = task.centering, .captions = task.captions};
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

std::span<const Task> tasks() { return catalogue().tasks; }

const Task& find_task(std::string_view name) {
  std::string names;
  for (const Task& task : tasks()) {
    if (task.name == name) return task;
    names += message(names.empty() ? "" : ", ", task.name);
  }
  fail("there is no task named '", name, "'; the tasks are ", names);
}

Level simulate(const Task& task, std::span<const double> x, std::size_t mesh, Executor* executor) {
  const Task& known = find_task(task.name);
  check_inputs(known, x);
  const Solver solve = catalogue().solvers[static_cast<std::size_t>(&known - tasks().data())];
  const std::size_t inputs = known.inputs.size();
  const std::size_t runs = x.size() / inputs;
  check_size(known, runs, mesh);
  const std::size_t size = known.channel_count() * mesh * mesh;

  std::vector<double> y(runs * size);
  parallel_for(executor, runs, [&](std::size_t run) {
    const std::span<double> field = std::span(y).subspan(run * size, size);
    try {
      solve(x.subspan(run * inputs, inputs), mesh, field);
      if (!std::all_of(field.begin(), field.end(), [](double v) { return std::isfinite(v); })) {
        fail("the solution overflows; use inputs nearer to the task's ranges");
      }
    } catch (const Error& error) {
      fail(task.name, " at mesh ", mesh, ", run ", run + 1, ": ", error.what());
    }
  });
  return {.label = static_cast<double>(mesh),
          .runs = runs,
          .x = {x.begin(), x.end()},
          .y = std::move(y),
          .grid = {{mesh, mesh}}};
}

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
  for (std::size_t t = 0; t < meshes.size(); ++t) check_size(task, runs[t], meshes[t]);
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
  for (const std::size_t mesh : meshes) check_size(task, runs, mesh);
  const std::vector<double> x = uniform_inputs(task, runs, seed);
  for (const std::size_t mesh : meshes)
    study.levels.push_back(named_level(task, x, mesh, executor));
  return study;
}

}  // namespace ifc
