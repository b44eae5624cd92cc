#include <algorithm>
#include <cmath>
#include <string>

#include "base/message.hpp"
#include "ifc/simulators.hpp"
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
  const std::vector<TaskInput> poisson_inputs{{"side_y0", 0.1, 0.9},
                                              {"side_y1", 0.1, 0.9},
                                              {"side_x0", 0.1, 0.9},
                                              {"side_x1", 0.1, 0.9},
                                              {"source", 0.1, 0.9}};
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
           .largest_mesh = 4096});
  all.add(
      simulators::solve_poisson,
      {.name = "poisson",
       .description = "Steady temperature of a square plate with fixed sides and a central source",
       .inputs = poisson_inputs,
       .axes = {"y", "x"},
       .meshes = {8, 16, 32, 64},
       .runs = {100, 50, 20, 5},
       .test_runs = 128,
       .smallest_mesh = 3,
       .largest_mesh = 2048});
  all.add(simulators::solve_poisson_paper,
          {.name = "poisson-paper",
           .description = "The paper's Poisson solver, whose field shrinks as the mesh is refined",
           .inputs = poisson_inputs,
           .axes = {"y", "x"},
           .meshes = {8, 16, 32, 64},
           .runs = {100, 50, 20, 5},
           .test_runs = 128,
           .smallest_mesh = 3,
           .largest_mesh = 2048});
  all.add(simulators::solve_burgers,
          {.name = "burgers",
           .description = "A wave that steepens into a viscous shock, at Re = 10 + 500 x",
           .inputs = {{"reynolds_fraction", 0.001, 0.999}},
           .axes = {"space", "time"},
           .meshes = {16, 24, 32, 64},
           .runs = {100, 50, 20, 5},
           .test_runs = 128,
           .smallest_mesh = 12,  // Coarser ones blow up at high Re.
           .largest_mesh = 2048});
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
           .largest_mesh = 512});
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
           .largest_mesh = 144});  // The time step is fixed.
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

}  // namespace

void simulators::check_size(const Task& task, std::size_t runs, std::size_t mesh) {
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
  simulators::check_size(known, runs, mesh);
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

}  // namespace ifc
