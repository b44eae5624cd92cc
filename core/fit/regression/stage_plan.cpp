#include "fit/regression/stage_plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fit/constants.hpp"

namespace ifc {

namespace {

/// The evidence is cubic in the runs, so a sample of this many chooses a stage's prior.
constexpr std::size_t kSampleRuns = 200;
constexpr std::size_t kFastSampleRuns = 64;
constexpr std::size_t kCandidatesPerFeature = 4;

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
  const double width = sorted.back() - sorted.front();
  const double median = (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
  const double middle = std::clamp((median - sorted.front()) / width, 1e-3, 1 - 1e-3);
  const double bend = 2 * std::log((1 - middle) / middle);
  // The median of n even values has the deviation 1 / (2 sqrt(n)), and the bend 8 times that.
  const double chance = kStandardErrors * 4 / std::sqrt(static_cast<double>(sorted.size()));
  return std::copysign(std::max(std::abs(bend) - chance, 0.0), bend);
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
    const double width = values.back() - values.front();
    kernel.axes(InputKernel::kLow, i) = values.front() - kWarpMargin * width;
    kernel.axes(InputKernel::kWidth, i) = varies ? (1 + 2 * kWarpMargin) * width : 1;
    kernel.axes(InputKernel::kBend, i) = varies ? bend_for_design(values) : 0;
  }
  // Distances grow with the number of inputs, so many inputs start with longer scales.
  fill(kernel.axes.view().row_range(InputKernel::kGain, 1),
       std::sqrt(kTotalRate / std::max(varying, 1.0)));
  plan.linear_scale = 1 / (std::pow(Encoding::kInputSpread, 2) * std::max(varying, 1.0));
}

std::vector<InputLimits> limits_of(const InputKernel& kernel, const Encoding& encoding,
                                   ConstView x) {
  std::vector<InputLimits> limits;
  std::vector<double> values(x.rows);
  for (std::size_t i = 0; i < x.cols; ++i) {
    for (std::size_t n = 0; n < x.rows; ++n) values[n] = x(n, i);
    std::sort(values.begin(), values.end());
    double gap = 0;
    for (std::size_t n = 1; n < x.rows; ++n) gap = std::max(gap, values[n] - values[n - 1]);
    const double length = kLengthInGaps * gap / kernel.axes(InputKernel::kWidth, i);
    limits.push_back({-std::log(2 * length * length),
                      gap > (1 - kNegligibleShare) * (values.back() - values.front())});
  }
  // Nothing lies between two words, so they may be quite unrelated.
  const std::vector<InputForm::Kind> kinds = encoding.column_kinds();
  for (std::size_t j = 0; j < kinds.size(); ++j) {
    if (kinds[j] == InputForm::one_hot)
      limits[j] = {kMaxWordLogRate, true, true, !limits[j].has_two_values};
  }
  return limits;
}

/// One fold for each inner value of each swept input, or else for each run.
std::vector<Runs> make_folds(ConstView x, std::span<const std::size_t> sample) {
  std::vector<Runs> folds;
  for (std::size_t i = 0; i < x.cols; ++i) {
    std::map<long long, Runs> values;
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

Runs distinct_inputs(const StagePlan& plan, std::size_t t) {
  std::set<std::vector<double>> seen;
  Runs runs;
  const std::size_t most = kCandidatesPerFeature * StagePlan::kWhole.features;
  for (std::size_t k = 0; k < plan.x.rows() && runs.size() < most; ++k) {
    for (const StagePlan::Stage& stage : std::span(plan.stages).subspan(t)) {
      if (k >= stage.order.size()) continue;
      const std::span<const double> x = plan.x.row(stage.order[k]);
      if (seen.emplace(x.begin(), x.end()).second) runs.push_back(stage.order[k]);
    }
  }
  return runs;
}

std::size_t candidate_count(const StagePlan::Stage& stage, StagePlan::Budget budget) {
  return std::min({stage.candidates.size(), budget.runs, kCandidatesPerFeature * budget.features});
}

}  // namespace

Runs StagePlan::candidates(std::size_t t, Budget budget) const {
  Runs runs = stages[t].candidates;
  runs.resize(candidate_count(stages[t], budget));
  std::sort(runs.begin(), runs.end());
  return runs;
}

std::size_t StagePlan::max_features(std::size_t t, Budget budget) const {
  std::size_t all = 0;
  for (const Stage& stage : stages) all += candidate_count(stage, budget);
  const std::size_t own = candidate_count(stages[t], budget);
  return std::min(own,
                  std::clamp<std::size_t>(budget.features * own / all, 48, budget.features / 2));
}

bool StagePlan::exceeds(Budget budget) const {
  for (std::size_t t = 0; t < stages.size(); ++t) {
    if (max_features(t, budget) < stages[t].candidates.size() || stages[t].runs.count > budget.runs)
      return true;
  }
  return false;
}

StagePlan::StagePlan(const TrainingSet& data, ConstView scores, bool fast) {
  const std::size_t sample_size = fast ? kFastSampleRuns : kSampleRuns;
  const auto add_stage = [&](const RunRange& runs, std::span<const RunRange> groups) {
    Stage& stage = stages.emplace_back(Stage{runs, interleaved_runs(groups), {}});
    stage.sample = distinct_runs(data, scores, stage.order, sample_size);
    stage.folds = make_folds(data.x_view(), stage.sample);
    for (std::size_t place = 0; stages.size() > 1 && place < stage.sample.size(); ++place) {
      const Runs& coarser = stages[stages.size() - 2].order;
      const auto is_paired = [&](std::size_t run) {
        return same_input(data, run, stage.sample[place]);
      };
      if (std::none_of(coarser.begin(), coarser.end(), is_paired)) stage.unpaired.push_back(place);
    }
    stage.held_out.first = held_out.size();
    for (const Runs& fold : stage.folds) {
      for (const std::size_t place : fold) held_out.push_back(stage.sample[place]);
    }
    stage.held_out.count = held_out.size() - stage.held_out.first;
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
  for (std::size_t t = 0; t < stages.size(); ++t) {
    Stage& stage = stages[t];
    stage.candidates = distinct_inputs(*this, t);
    stage.limits = limits_of(kernel, data.encoding,
                             x.view().row_range(stage.runs.first, x.rows() - stage.runs.first));
  }
}

}  // namespace ifc
