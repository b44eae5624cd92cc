#include "reproduce/task_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"
#include "numerics/random.hpp"

namespace ifc::reproduce {
namespace {

Level pick_runs(const Level& level, std::span<const std::size_t> runs) {
  const auto rows = [&](std::span<const double> all) {
    const std::size_t width = all.size() / level.runs;
    std::vector<double> picked;
    for (const std::size_t run : runs) {
      const auto row = all.subspan(run * width, width);
      picked.insert(picked.end(), row.begin(), row.end());
    }
    return picked;
  };
  return {level.label, runs.size(), rows(level.x), rows(fields_of(level)), level.grid};
}

}  // namespace

NodeStatistics::NodeStatistics(const std::vector<const Level*>& levels)
    : mean(fields_of(*levels[0]).size() / levels[0]->runs), deviation(mean.size()) {
  std::vector<std::span<const double>> fields;
  for (const Level* level : levels) {
    for (std::size_t run = 0; run < level->runs; ++run) {
      fields.push_back(std::span(fields_of(*level)).subspan(run * mean.size(), mean.size()));
    }
  }
  const double share = 1 / static_cast<double>(fields.size());
  for (const auto field : fields) kernels::axpy(share, field, mean);
  std::vector<double> gap(mean.size());
  for (const auto field : fields) {
    kernels::combine(1, field, -1, mean, gap);
    kernels::add_entry_products(share, gap, gap, deviation);
  }
  const double largest = *std::max_element(deviation.begin(), deviation.end());
  for (double& value : deviation) value = value > 1e-18 * largest ? std::sqrt(value) : 0;
}

void NodeStatistics::standardise(std::span<double> fields) const {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t node = i % mean.size();
    fields[i] = deviation[node] > 0 ? (fields[i] - mean[node]) / deviation[node] : 0;
  }
}

void NodeStatistics::restore(std::span<double> fields) const {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = mean[i % mean.size()] + deviation[i % mean.size()] * fields[i];
  }
}

Errors NodeStatistics::errors(std::span<const double> predicted,
                              std::span<const double> truth) const {
  const std::size_t nodes = mean.size();
  std::vector<double> gap(nodes);
  std::vector<double> misses(nodes);
  std::vector<double> spreads(nodes);
  for (std::size_t first = 0; first < truth.size(); first += nodes) {
    kernels::combine(1, predicted.subspan(first, nodes), -1, truth.subspan(first, nodes), gap);
    kernels::add_entry_products(1, gap, gap, misses);
    kernels::combine(1, mean, -1, truth.subspan(first, nodes), gap);
    kernels::add_entry_products(1, gap, gap, spreads);
  }
  const auto standardised_above = [&](double floor) {
    double miss = 0;
    double spread = 0;
    for (std::size_t j = 0; j < nodes; ++j) {
      if (deviation[j] <= floor) continue;
      miss += misses[j] / (deviation[j] * deviation[j]);
      spread += spreads[j] / (deviation[j] * deviation[j]);
    }
    return std::sqrt(miss / spread);
  };
  return {
      std::sqrt(std::accumulate(misses.begin(), misses.end(), 0.0) / kernels::dot(truth, truth)),
      standardised_above(0),
      standardised_above(0.01 * *std::max_element(deviation.begin(), deviation.end()))};
}

TaskData::TaskData(const TaskPlan& plan, const SimulationCache& cache) : plan_(plan) {
  std::vector<std::size_t> meshes = plan.unseen_meshes;
  meshes.push_back(plan.task.meshes.back());
  for (const std::size_t mesh : meshes) tests_.emplace(mesh, cache.load(plan.test_batch(mesh)));
  for (std::size_t t = 0; t < plan.pool.size(); ++t) {
    pool_.push_back(cache.load(plan.pool_batch(t)));
    std::vector<const Level*> runs{&pool_.back()};
    if (t + 1 == plan.pool.size()) runs.push_back(&test());
    statistics_.emplace_back(runs);
  }
}

Dataset TaskData::empty_dataset() const {
  Dataset dataset{.centering = plan_.task.centering};
  for (const TaskInput& input : plan_.task.inputs) dataset.inputs.emplace_back(input.name);
  dataset.channels.assign(plan_.task.channels.begin(), plan_.task.channels.end());
  return dataset;
}

Dataset TaskData::training(std::size_t fold, Protocol protocol) const {
  // From the finest level down, keep the runs chosen so far and draw the rest from its pool.
  std::vector<std::size_t> order(plan_.pool[0]);
  std::iota(order.begin(), order.end(), 0);
  Random random(kDesignSeed, fold);
  for (std::size_t t = pool_.size(), chosen = 0; t-- > 0; chosen = plan_.task.runs[t]) {
    random.shuffle(std::span(order).subspan(chosen, plan_.pool[t] - chosen));
  }
  Dataset dataset = empty_dataset();
  for (std::size_t t = 0; t < pool_.size(); ++t) {
    dataset.levels.push_back(pick_runs(pool_[t], std::span(order).first(plan_.task.runs[t])));
    if (protocol == Protocol::paper) statistics_[t].standardise(std::get<0>(dataset.levels[t].y));
  }
  return dataset;
}

Dataset TaskData::testing(Protocol protocol) const {
  Dataset dataset = empty_dataset();
  dataset.levels = {test()};
  if (protocol == Protocol::paper) statistics().standardise(std::get<0>(dataset.levels[0].y));
  return dataset;
}

}  // namespace ifc::reproduce
