#include "model/error_tally.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ifc {

FieldComparison& RunPredictor::compare(const Level& level, std::size_t row,
                                       std::span<const double> x, double label) {
  FieldComparison& run = comparison_;
  if (!workspace_ || (run.grid != &level.grid && *run.grid != level.grid)) {
    workspace_.emplace(model_, level.grid, 1);
  }
  run.grid = &level.grid;
  for (auto* field : {&run.truth, &run.predicted, &run.deviation}) {
    field->resize(workspace_->field_size());
  }
  level.read_field(row, run.truth);
  run.extrapolation =
      workspace_->predict(x, label, std::span(run.predicted), std::span(run.deviation));
  return run;
}

void ErrorTally::add(const FieldComparison& run) {
  constexpr double kBandDeviations = 1.959964;
  auto group = std::find_if(groups_.begin(), groups_.end(), [&](const GridSums& sums) {
    return sums.grid == run.grid || *sums.grid == *run.grid;
  });
  if (group == groups_.end()) {
    group = groups_.insert(group, {run.grid, 0, std::vector<NodeSums>(run.truth.size())});
  }
  group->runs += 1;
  for (std::size_t i = 0; i < run.truth.size(); ++i) {
    NodeSums& node = group->nodes[i];
    const double surprise = run.truth[i] - node.mean;
    node.mean += surprise / group->runs;
    node.scatter += surprise * (run.truth[i] - node.mean);
    const double error = std::abs(run.predicted[i] - run.truth[i]);
    node.squared_error += error * error;
    node.largest_error = std::max(node.largest_error, error);
    node.covered += error <= kBandDeviations * run.deviation[i] ? 1 : 0;
  }
}

std::vector<ErrorMetrics> ErrorTally::by_channel() const {
  std::vector<ErrorMetrics> result;
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    result.push_back(metrics(channel, channel + 1));
    if (!names_.empty()) result.back().name = names_[channel];
  }
  return result;
}

ErrorMetrics ErrorTally::metrics(std::size_t first_channel, std::size_t end_channel) const {
  double values = 0, squared_error = 0, squared_truth = 0, largest = 0;
  double varying = 0, scatter = 0, standardised_error = 0, judged = 0, covered = 0;
  for (const GridSums& group : groups_) {
    const std::size_t size = group.nodes.size() / channels_;
    for (std::size_t channel = first_channel; channel < end_channel; ++channel) {
      const auto nodes = std::span(group.nodes).subspan(channel * size, size);
      double widest = 0;
      for (const NodeSums& node : nodes) widest = std::max(widest, node.scatter);
      for (const NodeSums& node : nodes) {
        values += group.runs;
        squared_error += node.squared_error;
        squared_truth += node.scatter + group.runs * node.mean * node.mean;
        largest = std::max(largest, node.largest_error);
        // A deviation of 1e-9 times the channel's largest is rounding.
        const bool varies = node.scatter > 1e-18 * widest;
        // Of runs with meshes of their own, only the zeros are known not to vary.
        if (varies || (group.runs == 1 && groups_.size() > 1 && node.mean != 0)) {
          judged += group.runs;
          covered += node.covered;
        }
        if (!varies) continue;
        varying += group.runs;
        scatter += node.scatter;
        standardised_error += node.squared_error / (node.scatter / group.runs);
      }
    }
  }
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  return {.relative = squared_error == 0 ? 0 : std::sqrt(squared_error / squared_truth),
          .rms = std::sqrt(squared_error / values),
          .largest = largest,
          .nrmse = varying > 0 ? std::sqrt(standardised_error / varying) : kUnknown,
          .coverage = judged > 0 ? covered / judged : kUnknown,
          .of_variation = varying > 0 ? std::sqrt(squared_error / scatter) : kUnknown};
}

}  // namespace ifc
