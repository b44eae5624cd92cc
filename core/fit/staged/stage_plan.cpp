#include "fit/staged/stage_plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fit/run_sample.hpp"

namespace ifc {
namespace {

/// The evidence is cubic in the runs, so a sample of this many chooses a stage's prior.
constexpr std::size_t kSampleRuns = 200;
constexpr std::size_t kFastSampleRuns = 64;
constexpr std::size_t kCandidatesPerFeature = 4;
constexpr std::size_t kMarginRuns = 3;
constexpr double kWidestMargin = 0.1;
constexpr double kLengthInGaps = 2.5;
constexpr double kFirstGain = 0.8;

/// A stage needs runs of its own to learn from, though the finest few may have hardly any.
bool falls_into_levels(const TrainingSet& data) {
  const std::size_t levels = data.levels.size();
  const auto lone = static_cast<std::size_t>(
      std::count_if(data.levels.begin(), data.levels.end(),
                    [](const RunRange& level) { return level.count < 3; }));
  return levels <= 2 || (levels <= FidelityCurve::kMostStages && 2 * lone <= levels + 1 &&
                         data.levels.front().count > 1);
}

/// The bend that brings the median to the middle, less what chance would explain. Inputs that were
/// sampled on a logarithmic scale then start on one.
double bend_for_design(std::vector<double>& sorted) {
  constexpr double kMostGuess = 10;
  const double width = sorted.back() - sorted.front();
  const double median = (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
  const double middle = std::clamp((median - sorted.front()) / width, 1e-6, 1 - 1e-6);
  const double bend = 2 * std::log((1 - middle) / middle);
  const double chance = 8 / std::sqrt(static_cast<double>(sorted.size()));
  return std::copysign(std::clamp(std::abs(bend) - chance, 0.0, kMostGuess), bend);
}

void guess_kernel(StagePlan& plan) {
  InputKernel& kernel = plan.kernel = InputKernel(plan.x.cols());
  double varying = 0;
  for (std::size_t i = 0; i < plan.x.cols(); ++i) {
    std::vector<double> values(plan.x.rows());
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = plan.x(n, i);
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    const bool varies = values.size() > 1;
    varying += varies ? 1 : 0;
    // A warp is singular just outside its range. The margins keep that point clear of the runs, or
    // the fit would use it to set the outermost run apart from the rest.
    const std::size_t inner = std::min(kMarginRuns, values.size() - 1);
    const double widest = kWidestMargin * (values.back() - values.front());
    const double low = values.front() - std::min(values[inner] - values.front(), widest);
    const double high =
        values.back() + std::min(values.back() - values[values.size() - 1 - inner], widest);
    kernel.axes(InputKernel::kLow, i) = low;
    kernel.axes(InputKernel::kWidth, i) = varies ? high - low : 1;
    kernel.axes(InputKernel::kBend, i) = varies ? bend_for_design(values) : 0;
  }
  // Distances grow with the number of inputs, so many inputs start with longer scales.
  fill(kernel.axes.view().row_range(InputKernel::kGain, 1),
       kFirstGain / std::sqrt(std::max(1.0, varying / 5)));
  plan.linear_scale = 1 / (std::pow(Encoding::kInputSpread, 2) * std::max(varying, 1.0));
}

std::vector<double> most_log_rates(const InputKernel& kernel, ConstView x) {
  std::vector<double> rates;
  std::vector<double> values(x.rows);
  for (std::size_t i = 0; i < x.cols; ++i) {
    for (std::size_t n = 0; n < x.rows; ++n) values[n] = x(n, i);
    std::sort(values.begin(), values.end());
    double gap = 0;
    for (std::size_t n = 1; n < x.rows; ++n) gap = std::max(gap, values[n] - values[n - 1]);
    const double length = kLengthInGaps * gap / kernel.axes(InputKernel::kWidth, i);
    rates.push_back(-std::log(2 * length * length));
  }
  return rates;
}

/// One fold for each inner value of each swept input, or else for each run.
std::vector<std::vector<std::size_t>> make_folds(ConstView x, std::span<const std::size_t> sample) {
  std::vector<std::vector<std::size_t>> folds;
  for (std::size_t i = 0; i < x.cols; ++i) {
    std::map<long long, std::vector<std::size_t>> values;
    for (std::size_t n = 0; n < sample.size(); ++n) {
      values[std::llround(x(sample[n], i) * 1e4)].push_back(n);
    }
    const auto is_most = [&](const auto& value) { return 2 * value.second.size() > sample.size(); };
    if (values.size() < 3 || 3 * values.size() > sample.size() ||
        std::any_of(values.begin(), values.end(), is_most))
      continue;
    for (auto inner = std::next(values.begin()); inner != std::prev(values.end()); ++inner) {
      folds.push_back(inner->second);
    }
  }
  if (!folds.empty()) return folds;
  for (std::size_t n = 0; n < sample.size(); ++n) folds.push_back({n});
  return folds;
}

std::size_t candidate_count(std::span<const StagePlan::Stage> stages, StagePlan::Budget budget) {
  std::size_t count = 0;
  for (const StagePlan::Stage& stage : stages) count += std::min(stage.order.size(), budget.runs);
  return std::min(count, kCandidatesPerFeature * budget.features);
}

}  // namespace

std::vector<std::size_t> StagePlan::candidates(std::size_t t, Budget budget) const {
  const std::size_t count = candidate_count(std::span(stages).subspan(t), budget);
  std::vector<std::size_t> runs;
  for (std::size_t k = 0; runs.size() < count; ++k) {
    for (std::size_t later = t; later < stages.size() && runs.size() < count; ++later) {
      if (k < stages[later].order.size()) runs.push_back(stages[later].order[k]);
    }
  }
  std::sort(runs.begin(), runs.end());
  return runs;
}

std::size_t StagePlan::most_features(std::size_t t, Budget budget) const {
  const auto count = [&](std::size_t k) {
    return candidate_count(std::span(stages).subspan(k), budget);
  };
  std::size_t all = 0;
  for (std::size_t k = 0; k < stages.size(); ++k) all += count(k);
  return std::min(
      count(t), std::clamp<std::size_t>(budget.features * count(t) / all, 48, budget.features / 2));
}

bool StagePlan::exceeds(Budget budget) const {
  for (std::size_t t = 0; t < stages.size(); ++t) {
    if (most_features(t, budget) < x.rows() - stages[t].runs.first) return true;
  }
  return false;
}

StagePlan::StagePlan(const TrainingSet& data, ConstView scores, const TrainOptions& options) {
  const std::size_t sample_size = options.fast ? kFastSampleRuns : kSampleRuns;
  const auto add_stage = [&](const RunRange& runs, std::span<const RunRange> groups) {
    Stage& stage = stages.emplace_back(Stage{runs, interleaved_runs(groups, options.seed), {}});
    stage.sample = distinct_runs(data, scores, stage.order, sample_size);
    stage.folds = make_folds(data.x_view(), stage.sample);
    curve.spacings.push_back(runs.spacing);
  };
  curve.spacing_is_input = !falls_into_levels(data);
  if (curve.spacing_is_input) {
    add_stage({0, data.runs, data.finest_spacing()}, data.tiers);
  } else {
    for (const RunRange& level : data.levels) add_stage(level, {&level, 1});
  }

  x = Matrix<double>(data.runs, curve.stage_inputs(data.inputs));
  for (const RunRange& level : data.levels) {
    curve.write_stage_inputs(data.x_view().row_range(level.first, level.count), level.spacing,
                             x.view().row_range(level.first, level.count));
  }
  guess_kernel(*this);
  for (Stage& stage : stages) {
    stage.most_log_rates =
        most_log_rates(kernel, x.view().row_range(stage.runs.first, x.rows() - stage.runs.first));
  }
}

}  // namespace ifc
