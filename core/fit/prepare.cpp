#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "data/runs.hpp"
#include "fit/compress.hpp"
#include "fit/input_drift.hpp"
#include "fit/output_parts.hpp"
#include "fit/screen/grid_reading.hpp"
#include "fit/standardise.hpp"
#include "fit/training_set.hpp"

namespace ifc {
namespace {

/// True when each label is the number of nodes along an axis, which then has one cell fewer.
bool labels_count_nodes(const Dataset& dataset, Centering centering) {
  const auto counts = [](const Level& level) {
    return !level.grid.unstructured() &&
           std::any_of(level.grid.shape.begin(), level.grid.shape.end(), [&](std::size_t length) {
             return static_cast<double>(length) == level.label;
           });
  };
  return centering == Centering::node &&
         std::all_of(dataset.levels.begin(), dataset.levels.end(), counts);
}

std::vector<RunId> runs_by_fineness(const Dataset& dataset, std::span<const RunId> left_out) {
  const std::set<RunId> skipped(left_out.begin(), left_out.end());
  std::vector<RunId> runs;
  for (const std::size_t level : levels_by_fineness(dataset)) {
    for (std::size_t row = 0; row < dataset.levels[level].runs; ++row) {
      if (!skipped.contains({level, row})) runs.push_back({level, row});
    }
  }
  return runs;
}

const Grid& finest_grid(const Dataset& dataset, const Level& last) {
  const Grid* finest = &last.grid;
  for (const Level& level : dataset.levels) {
    if (level.label == last.label && level.grid.nodes() > finest->nodes()) finest = &level.grid;
  }
  return *finest;
}

/// Sets the runs, their levels and spacings, and the unscaled inputs.
void gather_runs(const Dataset& dataset, const PreparedStudy& study, TrainingSet& data) {
  for (const RunId run : study.runs) {
    const double label = dataset.levels[run.level].label;
    if (data.labels.empty() || label != data.labels.back()) {
      data.labels.push_back(label);
      data.levels.push_back({.first = data.runs});
    }
    ++data.levels.back().count;
    ++data.runs;
    const std::span<const double> x = inputs_of(dataset, run);
    data.x.insert(data.x.end(), x.begin(), x.end());
  }
  data.encoding.fidelity = FidelityScale::fit(dataset.fidelity_kind, data.labels,
                                              labels_count_nodes(dataset, study.centering));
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

PreparedStudy prepare(const Dataset& dataset, const TrainOptions& options,
                      std::span<const RunId> left_out) {
  const bool is_default = options.model == ModelKind::gpode;
  PreparedStudy study{.runs = runs_by_fineness(dataset, left_out)};
  study.grid = finest_grid(dataset, dataset.levels[study.runs.back().level]);
  study.centering = is_default ? find_centering(dataset) : dataset.centering;
  TrainingSet design;
  // The default fits every node exactly, and its weights only steer the choice of priors. The
  // paper's models have a limited rank, and would neglect quiet nodes.
  design.variance_floor = is_default ? 0.3 : 0.01;
  design.inputs = dataset.levels.front().input_count();
  gather_runs(dataset, study, design);
  design.tiers = group_into_tiers(design.levels);
  scale_inputs(design);

  const std::size_t nodes = study.grid.nodes();
  const std::vector<std::size_t> ends = is_default && options.ingredients.parted_outputs
                                            ? part_outputs(dataset, study.grid, study.runs)
                                            : std::vector{dataset.channel_count() * nodes};
  for (std::size_t k = 0; k < ends.size(); ++k) {
    TrainingSet& part = study.parts.emplace_back(design);
    part.first_output = k == 0 ? 0 : ends[k - 1];
    part.outputs = ends[k] - part.first_output;
    part.channels = std::max<std::size_t>(part.outputs / nodes, 1);
    part.shape = part.outputs < nodes ? std::vector{part.outputs} : study.grid.shape;
  }
  std::vector<StandardFields> fields = standardise(dataset, options, study);
  for (std::size_t k = 0; k < fields.size(); ++k) {
    compress(std::move(fields[k]), study.parts[k], options.executor);
  }
  if (is_default && options.ingredients.aligned_inputs) align_inputs(study.parts);
  return study;
}

}  // namespace ifc
