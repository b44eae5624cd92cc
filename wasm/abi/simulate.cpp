#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/results.hpp"
#include "boundary.hpp"
#include "ifc/simulators.hpp"

/// The caller supplies this: see imports.js.
extern "C" void ifc_on_progress(double fraction);

namespace ifc::abi {
namespace {

/// Solves a study's runs in turn, and reports the share of its nodes that are done.
class StudyProgress final : public Executor {
 public:
  StudyProgress(const std::vector<std::size_t>& meshes, const std::vector<std::size_t>& runs) {
    for (std::size_t level = 0; level < std::min(meshes.size(), runs.size()); ++level) {
      // parallel_for keeps a lone run to itself.
      if (runs[level] < 2) continue;
      const auto mesh = static_cast<double>(meshes[level]);
      level_nodes_.push_back(mesh * mesh * static_cast<double>(runs[level]));
      total_ += level_nodes_.back();
    }
  }

  void run(std::size_t count, Task task, const void* context) override {
    const double nodes = level_ < level_nodes_.size() ? level_nodes_[level_++] : 0;
    for (std::size_t i = 0; i < count; ++i) {
      task(context, i);
      done_ += nodes / static_cast<double>(count);
      ifc_on_progress(std::min(done_ / total_, 1.0));
    }
  }

 private:
  std::vector<double> level_nodes_;
  std::size_t level_ = 0;
  double total_ = 0;
  double done_ = 0;
};

}  // namespace

IFC_EXPORT const char* ifc_tasks() {
  return guarded([] { return reply(json_text(json_array(tasks(), as_json<Task>))); });
}

IFC_EXPORT const char* ifc_task(const char* task) {
  return guarded([&] { return reply_json(find_task(task)); });
}

/// Gives a dataset of one level.
IFC_EXPORT Handle* ifc_simulate(const char* task_name, const double* x, std::size_t size,
                                std::size_t mesh) {
  return guarded([&] {
    const Task& task = find_task(task_name);
    Dataset dataset{.channels = {task.channels.begin(), task.channels.end()}};
    dataset.levels.push_back(simulate(task, {x, size}, mesh));
    return box(std::move(dataset));
  });
}

/// `settings` is a JSON object of task, test, seed, and optionally the arrays meshes and runs.
IFC_EXPORT Handle* ifc_study(const char* settings) {
  return guarded([&] {
    const Json json = parse_json(settings);
    const Task& task = find_task(json["task"].get<std::string>());
    const auto seed = json["seed"].get<std::uint64_t>();
    const auto meshes = json.value("meshes", task.meshes);
    if (json["test"].get<bool>()) {
      const std::size_t runs = json.value("runs", std::vector{task.test_runs}).at(0);
      StudyProgress progress(meshes, std::vector(meshes.size(), runs));
      return box(test_set(task, meshes, runs, seed, &progress));
    }
    const auto runs = json.value("runs", task.runs);
    StudyProgress progress(meshes, runs);
    return box(training_set(task, meshes, runs, seed, &progress));
  });
}

}  // namespace ifc::abi
