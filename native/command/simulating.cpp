#include <algorithm>
#include <atomic>

#include "base/message.hpp"
#include "commands.hpp"
#include "data/match_names.hpp"
#include "field_writer.hpp"
#include "ifc/limits.hpp"
#include "ifc/simulators.hpp"
#include "ifc/thread_pool.hpp"
#include "progress_bar.hpp"
#include "query.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {
namespace {

/// Runs the solver's runs on a pool, and counts them in a progress bar.
class SolverPool final : public Executor {
 public:
  SolverPool(std::size_t threads, std::size_t runs) : pool_(threads), runs_(runs) {}

  void run(std::size_t count, Task task, const void* context) override {
    parallel_for(&pool_, count, [&](std::size_t i) {
      task(context, i);
      bar_.show(++done_, runs_);
    });
  }

 private:
  ThreadPool pool_;
  ProgressBar bar_{"Simulating"};
  std::size_t runs_;
  std::atomic<std::size_t> done_ = 0;
};

/// The bytes of these runs' fields. Throws an Error for a mesh that the solver does not take.
double solution_bytes(const Task& task, std::size_t mesh, std::size_t runs) {
  if (mesh < task.smallest_mesh || mesh > task.largest_mesh) {
    fail(task.name, " takes meshes from ", task.smallest_mesh, " to ", task.largest_mesh, ", not ",
         mesh);
  }
  return static_cast<double>(sizeof(double) * task.channel_count() * mesh * mesh) *
         static_cast<double>(runs);
}

std::string levels_text(const Dataset& dataset) {
  std::string text;
  for (const Level& level : dataset.levels) {
    text += message(text.empty() ? "" : ", ", counted(level.runs, "run"), " at mesh ", level.label);
  }
  return text;
}

MakeDataset with_defaults(MakeDataset study, const Task& task) {
  if (study.meshes.empty()) study.meshes = task.meshes;
  if (study.runs.empty()) study.runs = task.runs;
  if (study.test_runs == 0) study.test_runs = task.test_runs;
  if (study.test_meshes.empty()) {
    study.test_meshes = {*std::max_element(study.meshes.begin(), study.meshes.end())};
  }
  if (study.runs.size() != study.meshes.size()) {
    fail("--runs needs one count for each of the ", study.meshes.size(), " training meshes");
  }
  return study;
}

}  // namespace

void run(const Simulate& arguments) {
  const Task& task = find_task(arguments.task);
  Session session;
  const Names names = names_of(task.inputs);
  std::vector<InputInfo> inputs;
  for (const auto& [name, low, high] : task.inputs)
    inputs.push_back({std::string(name), low, high});
  const std::vector<double> x = read_query(session, arguments.query, inputs);
  const FieldSet fields{x.size() / names.size(),
                        {{arguments.mesh, arguments.mesh}},
                        {task.channels.begin(), task.channels.end()},
                        task.centering};
  require_memory("the simulation", solution_bytes(task, arguments.mesh, fields.runs),
                 "use fewer runs at a time");
  const FieldWriter write = session.open_fields(arguments.output, fields);

  const Level level = [&] {
    SolverPool pool(arguments.threads, fields.runs);
    return simulate(task, x, arguments.mesh, &pool);
  }();
  std::vector<double> field(fields.field_size());
  for (std::size_t run = 0; run < fields.runs; ++run) {
    level.read_field(run, field);
    write(run, field);
  }
  session.commit();
}

void run(const MakeDataset& arguments) {
  const Task& task = find_task(arguments.task);
  const MakeDataset study = with_defaults(arguments, task);
  const std::filesystem::path folder = study.folder;
  if (std::filesystem::exists(folder)) {
    if (!std::filesystem::is_directory(folder)) fail(study.folder, " is a file, not a folder");
    if (!study.force && !std::filesystem::is_empty(folder)) {
      fail(study.folder, " is not empty: name a new folder, or add --force to write into it");
    }
  }
  std::size_t runs = 0;
  double bytes = 0;
  const auto plan = [&](std::size_t mesh, std::size_t count) {
    runs += count;
    bytes += solution_bytes(task, mesh, count);
  };
  for (std::size_t i = 0; i < study.meshes.size(); ++i) plan(study.meshes[i], study.runs[i]);
  for (const std::size_t mesh : study.test_meshes) plan(mesh, study.test_runs);
  if (runs > limits::kRuns) fail(runs, " runs are past the limit of ", limits::kRuns);
  require_memory("the dataset", bytes, "use fewer runs or coarser meshes");

  Dataset training;
  Dataset test;
  {
    SolverPool pool(study.threads, runs);
    training = training_set(task, study.meshes, study.runs, study.seed, &pool);
    test = test_set(task, study.test_meshes, study.test_runs, study.seed, &pool);
  }
  std::filesystem::create_directories(folder);
  write_dataset(training, folder / "dataset.json");
  write_dataset(test, folder / "test.json");
  TextTable table;
  table.add({(folder / "dataset.json").string(), levels_text(training)});
  table.add({(folder / "test.json").string(), levels_text(test)});
  print(table.text());
}

}  // namespace ifc::command
