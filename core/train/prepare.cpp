#include <algorithm>
#include <cmath>
#include <utility>

#include "data/runs.hpp"
#include "train/compress.hpp"
#include "train/input_drift.hpp"
#include "train/standardise.hpp"
#include "train/training_set.hpp"

namespace ifc {
namespace {

/// True when each label is the number of nodes along an axis, which then has one cell fewer.
bool labels_count_nodes(const Dataset& dataset) {
  const auto counts = [](const Level& level) {
    return !level.grid.unstructured() &&
           std::any_of(level.grid.shape.begin(), level.grid.shape.end(), [&](std::size_t length) {
             return static_cast<double>(length) == level.label;
           });
  };
  return dataset.centering == Centering::node &&
         std::all_of(dataset.levels.begin(), dataset.levels.end(), counts);
}

/// Sets the runs, their levels and spacings, the grid and the unscaled inputs.
void gather_runs(const Dataset& dataset, std::span<const std::size_t> order, TrainingSet& data) {
  for (const std::size_t index : order) {
    const Level& level = dataset.levels[index];
    const bool is_new = data.labels.empty() || level.label != data.labels.back();
    if (is_new) {
      data.labels.push_back(level.label);
      data.levels.push_back({.first = data.runs});
    }
    data.levels.back().count += level.runs;
    data.runs += level.runs;
    data.x.insert(data.x.end(), level.x.begin(), level.x.end());
  }
  const Grid* finest = &dataset.levels[order.back()].grid;
  for (const Level& level : dataset.levels) {
    if (level.label == data.labels.back() && level.grid.nodes() > finest->nodes())
      finest = &level.grid;
  }
  data.grid = *finest;
  data.encoding.fidelity =
      FidelityScale::fit(dataset.fidelity_kind, data.labels, labels_count_nodes(dataset));
  for (std::size_t t = 0; t < data.levels.size(); ++t) {
    data.levels[t].spacing = data.encoding.fidelity.spacing(data.labels[t]);
    data.spacing.resize(data.levels[t].end(), data.levels[t].spacing);
  }
}

/// Many levels are binned evenly in log s.
std::vector<RunRange> group_into_tiers(const std::vector<RunRange>& levels) {
  if (levels.size() <= TrainingSet::max_tiers) return levels;
  constexpr auto kBins = static_cast<double>(TrainingSet::max_tiers);
  std::vector<RunRange> tiers;
  double last_bin = -1;
  for (const RunRange& level : levels) {
    const double depth = std::log(level.spacing) / std::log(levels.back().spacing);
    const double bin = std::min(std::floor(depth * kBins), kBins - 1);
    if (tiers.empty() || bin > last_bin) tiers.push_back({level.first, 0, 0});
    last_bin = bin;
    tiers.back().count += level.count;
    tiers.back().spacing += static_cast<double>(level.count) * std::log(level.spacing);
  }
  for (RunRange& tier : tiers)
    tier.spacing = std::exp(tier.spacing / static_cast<double>(tier.count));
  return tiers;
}

void scale_inputs(TrainingSet& data) {
  const View x{data.x.data(), data.runs, data.inputs};
  const auto runs = static_cast<double>(data.runs);
  for (std::size_t i = 0; i < data.inputs; ++i) {
    InputInfo range{.low = x(0, i), .high = x(0, i)};
    double centre = 0;
    for (std::size_t n = 0; n < data.runs; ++n) {
      range.low = std::min(range.low, x(n, i));
      range.high = std::max(range.high, x(n, i));
      centre += x(n, i) / runs;
    }
    const double width = range.high - range.low;
    const bool varies = width > 1e-12 * std::abs(centre);
    double square = 0;
    for (std::size_t n = 0; varies && n < data.runs; ++n) {
      square += std::pow((x(n, i) - centre) / width, 2) / runs;
    }
    data.input_ranges.push_back(range);
    data.encoding.input_centre.push_back(centre);
    data.encoding.input_gain.push_back(varies ? Encoding::kInputSpread / (width * std::sqrt(square))
                                              : 0);
  }
  data.encoding.scale_inputs(data.x, x);
  data.encoding.drift.rates = Matrix<double>(data.inputs, 2);
}

}  // namespace

TrainingSet prepare(const Dataset& dataset, const TrainOptions& options) {
  const bool is_default = options.model == ModelKind::gpode;
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  TrainingSet data;
  // The default fits every node exactly, and its weights only steer the choice of priors. The
  // paper's models have a limited rank, and would neglect quiet nodes.
  data.variance_floor = is_default ? 0.3 : 0.01;
  data.inputs = dataset.levels.front().input_count();
  data.channels = dataset.channel_count();
  gather_runs(dataset, order, data);
  data.outputs = data.channels * data.grid.nodes();
  data.tiers = group_into_tiers(data.levels);
  scale_inputs(data);
  compress(standardise(dataset, order, data, options.executor), data, options.executor);
  if (is_default && options.ingredients.aligned_inputs) align_inputs(data);
  return data;
}

}  // namespace ifc
