#include "reproduce/plan.hpp"

#include <algorithm>

namespace ifc::reproduce {
namespace {

std::vector<std::size_t> every_eighth(std::size_t first, std::size_t last) {
  std::vector<std::size_t> meshes;
  for (std::size_t mesh = first; mesh <= last; mesh += 8) meshes.push_back(mesh);
  return meshes;
}

Plan full_plan() {
  const std::vector<std::size_t> large_pool(4, 1024);
  const std::vector<std::size_t> small_pool{384, 256, 160, 96};
  // Burgers has no solution at mesh 8 for the upper part of its range.
  return {"full",
          {{find_task("poisson-paper"), large_pool, 5, true, true, every_eighth(8, 128)},
           {find_task("heat"), large_pool, 5, true, false, every_eighth(8, 128)},
           {find_task("burgers"), large_pool, 5, true, false, every_eighth(16, 128)},
           {find_task("poisson"), large_pool, 5, false, false, every_eighth(8, 128)},
           {find_task("navier-stokes"), small_pool, 3, true, true},
           {find_task("topopt"), small_pool, 3}},
          {5, 10, 15, 20}};
}

bool is_costly(const TaskPlan& plan) { return plan.unseen_meshes.empty(); }

/// One fold and two ranks, with the costly tasks on half the meshes and a quarter of the runs.
Plan quick_plan() {
  Plan plan = full_plan();
  plan.name = "quick";
  plan.ranks = {5, 20};
  for (TaskPlan& part : plan.tasks) {
    part.folds = 1;
    if (!is_costly(part)) continue;
    part.task.test_runs /= 4;
    for (std::size_t& mesh : part.task.meshes) mesh /= 2;
    for (std::size_t& runs : part.task.runs) runs /= 4;
    for (std::size_t& runs : part.pool) runs /= 4;
  }
  return plan;
}

/// Every path, on problems too small to mean anything.
Plan smoke_plan() {
  Plan plan = full_plan();
  plan.name = "smoke";
  plan.ranks = {3};
  plan.effort = 0.02;
  for (TaskPlan& part : plan.tasks) {
    part.folds = is_costly(part) ? 1 : 2;
    part.task.meshes = {12, 14, 16};
    part.task.runs = {12, 8, 4};
    part.task.test_runs = 6;
    part.pool = {16, 12, 8};
    if (!is_costly(part)) part.unseen_meshes = {12, 16, 20};
  }
  return plan;
}

}  // namespace

Batch TaskPlan::pool_batch(std::size_t level) const {
  std::vector<double> x = latin_hypercube(task, pool[0], kDesignSeed);
  x.resize(pool[level] * task.inputs.size());
  return {&task, task.meshes[level], std::move(x)};
}

Batch TaskPlan::test_batch(std::size_t mesh) const {
  return {&task, mesh, uniform_inputs(task, task.test_runs, kDesignSeed)};
}

std::vector<Batch> TaskPlan::batches() const {
  std::vector<Batch> all{test_batch(task.meshes.back())};
  for (std::size_t level = 0; level < pool.size(); ++level) all.push_back(pool_batch(level));
  for (const std::size_t mesh : unseen_meshes) {
    if (mesh != task.meshes.back()) all.push_back(test_batch(mesh));
  }
  return all;
}

Plan make_plan(std::string_view name) {
  if (name == "smoke") return smoke_plan();
  return name == "quick" ? quick_plan() : full_plan();
}

}  // namespace ifc::reproduce
