#include "reproduce/runner.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <mutex>

#include "base/message.hpp"
#include "ifc/files.hpp"
#include "ifc/thread_pool.hpp"
#include "reproduce/results.hpp"

namespace ifc::reproduce {
namespace {

struct Job {
  std::string name;
  std::function<std::string()> work;  ///< Returns what to say of it.
};

/// Runs jobs on all threads, with a line for each. One that fails does not stop the others.
class JobQueue {
 public:
  JobQueue(ThreadPool& pool, std::size_t total) : pool_(pool), total_(total) {}

  void run(const std::vector<Job>& jobs) {
    parallel_for(&pool_, jobs.size(), [&](std::size_t i) {
      try {
        finish(jobs[i].name, jobs[i].work(), false);
      } catch (const std::exception& error) {
        finish(jobs[i].name, message("FAILED: ", error.what()), true);
      }
    });
  }

  [[nodiscard]] std::size_t failures() const { return failures_; }

 private:
  void finish(const std::string& name, const std::string& note, bool failed) {
    const std::scoped_lock lock(mutex_);
    failures_ += failed ? 1 : 0;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    std::fprintf(stderr, "[%zu/%zu %5.0f s] %-44s %s\n", ++done_, total_, elapsed.count(),
                 name.c_str(), note.c_str());
  }

  ThreadPool& pool_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t failures_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
};

template <class List, class Value>
bool selects(const List& list, const Value& value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

/// Every shard deals from the same list, finished or not, so that shards never overlap.
template <class Item>
std::vector<Item> own_share(const std::vector<Item>& items, const Request& request) {
  std::vector<Item> share;
  for (std::size_t i = request.shard - 1; i < items.size(); i += request.shards)
    share.push_back(items[i]);
  return share;
}

std::vector<Cell> selected_cells(const Plan& plan, const Request& request) {
  std::vector<Cell> cells = all_cells(plan);
  std::erase_if(cells, [&](const Cell& cell) {
    return !(selects(request.tasks, cell.plan->task.name) &&
             selects(request.methods, cell.method) &&
             selects(request.protocols, name(cell.protocol)) && selects(request.folds, cell.fold) &&
             (cell.rank == 0 || selects(request.ranks, cell.rank)));
  });
  if (cells.empty()) fail("the ", plan.name, " plan has no cell that matches all of those choices");
  return cells;
}

std::vector<const TaskPlan*> tasks_of(const std::vector<Cell>& cells) {
  std::vector<const TaskPlan*> tasks;
  for (const Cell& cell : cells) {
    if (tasks.empty() || tasks.back() != cell.plan) tasks.push_back(cell.plan);
  }
  return tasks;
}

std::vector<Batch> pieces_for(const std::vector<Cell>& cells) {
  std::vector<Batch> pieces;
  for (const TaskPlan* part : tasks_of(cells)) {
    for (const Batch& batch : part->batches()) {
      for (Batch& piece : SimulationCache::pieces(batch)) pieces.push_back(std::move(piece));
    }
  }
  return pieces;
}

std::size_t solve_missing(const std::vector<Batch>& pieces, const SimulationCache& cache,
                          ThreadPool& pool) {
  std::vector<Job> jobs;
  for (const Batch& piece : pieces) {
    if (cache.holds(piece)) continue;
    jobs.push_back({message(piece.task->name, " at mesh ", piece.mesh), [&piece, &cache] {
                      if (!cache.holds(piece)) cache.add(piece);  // Another process may have.
                      return "solved";
                    }});
  }
  JobQueue queue(pool, jobs.size());
  queue.run(jobs);
  return queue.failures();
}

void write_folds(const std::vector<Cell>& cells, const SimulationCache& cache,
                 const Request& request) {
  for (const TaskPlan* part : tasks_of(cells)) {
    const TaskData data(*part, cache);
    for (const Protocol protocol : {Protocol::paper, Protocol::honest}) {
      for (std::size_t fold = 0; fold < part->folds; ++fold) {
        if (!selects(request.protocols, name(protocol)) || !selects(request.folds, fold)) continue;
        const auto folder =
            request.datasets / message(part->task.name, "-", name(protocol), "-", fold);
        std::filesystem::create_directories(folder);
        write_dataset(data.training(fold, protocol), folder / "dataset.json");
        write_dataset(data.testing(protocol), folder / "test.json");
        std::printf("%s\n", folder.c_str());
      }
    }
  }
}

std::size_t fit_cells(const std::vector<Cell>& cells, double effort, const SimulationCache& cache,
                      const ResultStore& store, ThreadPool& pool) {
  JobQueue queue(pool, cells.size());
  for (const TaskPlan* part : tasks_of(cells)) {
    const TaskData data(*part, cache);
    std::vector<Job> jobs;
    for (const Cell& cell : cells) {
      if (cell.plan != part) continue;
      jobs.push_back({cell.name(), [&] {
                        const Outcome outcome = run_cell(cell, data, effort);
                        store.add(cell, outcome);
                        return message("nRMSE ", outcome.test.nrmse, ", relative ",
                                       outcome.test.relative, ", fit ", outcome.fit_seconds, " s");
                      }});
    }
    queue.run(jobs);
  }
  return queue.failures();
}

}  // namespace

std::size_t run(const Request& request) {
  const Plan plan = make_plan(request.plan);
  const SimulationCache cache(request.cache / "simulations");
  const ResultStore store(request.cache / "cells" / plan.name, request.commit);
  ThreadPool pool(request.threads);
  std::vector<Cell> cells = selected_cells(plan, request);
  if (request.simulate_only)
    return solve_missing(own_share(pieces_for(cells), request), cache, pool);

  if (request.datasets.empty()) {
    cells = own_share(cells, request);
    // Removing them first lets an interrupted --redo go on without it.
    if (request.redo)
      std::for_each(cells.begin(), cells.end(), [&](const Cell& cell) { store.remove(cell); });
    std::erase_if(cells, [&](const Cell& cell) { return store.holds(cell); });
  }
  if (const std::size_t failures = solve_missing(pieces_for(cells), cache, pool)) return failures;
  if (!request.datasets.empty()) {
    write_folds(cells, cache, request);
    return 0;
  }

  const std::size_t failures = fit_cells(cells, plan.effort, cache, store, pool);
  const auto output = request.output.empty() ? std::filesystem::path("build/reproduce") / plan.name
                                             : request.output;
  const std::size_t finished = store.write_results(plan, output);
  std::fprintf(stderr, "%zu of %zu cells are finished.\n", finished, all_cells(plan).size());
  std::printf("%s\n", (output / "results.json").c_str());
  return failures;
}

}  // namespace ifc::reproduce
