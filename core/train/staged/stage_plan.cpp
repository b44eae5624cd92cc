#include "train/staged/stage_plan.hpp"

#include <algorithm>
#include <cmath>

#include "train/run_sample.hpp"

namespace ifc {
namespace {

/// The evidence is cubic in the runs, so a sample of this many chooses a stage's prior.
constexpr std::size_t kSampleRuns = 200;
constexpr std::size_t kFastSampleRuns = 64;
constexpr std::size_t kMarginRuns = 3;
constexpr double kWidestMargin = 0.1;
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

}  // namespace

StagePlan::StagePlan(const TrainingSet& data, const TrainOptions& options) {
  const std::size_t sample_size = options.fast ? kFastSampleRuns : kSampleRuns;
  const auto add_stage = [&](const RunRange& runs, std::span<const RunRange> groups) {
    stages.push_back(
        {runs, distinct_runs(data, interleaved_runs(groups, options.seed), sample_size)});
    curve.spacings.push_back(runs.spacing);
  };
  curve.spacing_is_input = !falls_into_levels(data);
  if (curve.spacing_is_input) {
    add_stage({0, data.runs, data.finest_spacing()}, data.tiers);
  } else {
    for (const RunRange& level : data.levels) add_stage(level, {&level, 1});
  }

  // A stage's features are centred on its own runs and on finer ones.
  std::size_t candidates = 0;
  for (const Stage& stage : stages) candidates += data.runs - stage.runs.first;
  for (Stage& stage : stages) {
    const std::size_t own = data.runs - stage.runs.first;
    const std::size_t share =
        std::clamp<std::size_t>(kFeatureBudget * own / candidates, 48, kFeatureBudget / 2);
    stage.most_features = std::min(own, share);
  }

  x = Matrix<double>(data.runs, curve.stage_inputs(data.inputs));
  for (const RunRange& level : data.levels) {
    curve.write_stage_inputs(data.x_view().row_range(level.first, level.count), level.spacing,
                             x.view().row_range(level.first, level.count));
  }
  guess_kernel(*this);
}

}  // namespace ifc
