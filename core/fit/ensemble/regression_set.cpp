#include "fit/ensemble/regression_set.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "ifc/parallel.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Appends the scores that come closest to a zero field.
void append_origin(const TrainingSet& part, std::vector<double>& origin) {
  const FieldScale& scale = part.field_scale;
  std::vector<double> zero(part.outputs), row(part.outputs);
  for (std::size_t j = 0; j < part.outputs; ++j) {
    const double unit = scale.unit[j / part.nodes()] * scale.weight[j];
    zero[j] = unit > 0 ? -scale.mean[j] / unit : 0;
  }
  for (std::size_t k = 0; k < part.components; ++k) {
    std::copy_n(part.basis_view().row(k), part.outputs, row.begin());
    origin.push_back(kernels::dot(row, zero) / static_cast<double>(part.outputs));
  }
}

}  // namespace

RegressionSet::RegressionSet(std::span<const TrainingSet> parts, const StagePlan& plan,
                             const TrainOptions& options)
    : plan_(&plan), options_(options) {
  const auto targets = std::make_shared<Targets>();
  targets->values[0] = joint_scores(parts);
  if (options.ingredients.size_and_shape) find_sizes(parts, targets->values[0], *targets);
  for (std::size_t k = 0; k < targets->values.size(); ++k)
    targets->centres[k] = centre_columns(targets->values[k]);
  if (targets->values[0].cols() == 1) targets->values[index(Target::shape)] = {};
  targets_ = targets;
}

void RegressionSet::find_sizes(std::span<const TrainingSet> parts, Matrix<double> scores,
                               Targets& targets) {
  // Beyond this the smallest run is zero but for rounding.
  constexpr double kMaxSizeRatio = 1e12;
  for (const TrainingSet& part : parts) append_origin(part, origin);
  add_scaled(-1, {origin.data(), scores.rows(), scores.cols(), 0}, scores);
  std::vector<double> norms = row_norms(scores);
  const auto [least, most] = std::minmax_element(norms.begin(), norms.end());
  if (!(*most > (1 + kNegligibleShare) * *least && *most < kMaxSizeRatio * *least)) return;
  for (std::size_t n = 0; n < scores.rows(); ++n) {
    const auto is_zero = [&](const TrainingSet& part) { return part.is_zero[n]; };
    const bool changes_sign = scores.cols() == 1 && scores(n, 0) * scores(0, 0) < 0;
    if (changes_sign || std::all_of(parts.begin(), parts.end(), is_zero)) return;
  }
  typical_size = norm<double>(norms) / std::sqrt(static_cast<double>(norms.size()));
  Matrix<double>& logs = targets.values[index(Target::log_size)] = {norms.size(), 1};
  for (std::size_t n = 0; n < norms.size(); ++n)
    logs(n, 0) = std::log(sizes.emplace_back(norms[n] / typical_size));
  targets.values[index(Target::shape)] = divide_rows(scores, sizes);
}

void RegressionSet::begin_round(std::span<const KernelForm> forms, std::size_t iterations) {
  for (const Target target : {Target::field, Target::shape, Target::log_size}) {
    for (const KernelForm form : forms) {
      if (values(target).size() > 0 && supports(*plan_, 0, form)) round_.push_back({target, form});
    }
  }
  options_.iterations = iterations;
  fits_.resize(round_.size());
  parallel_for(options_.executor, fits_.size(), [&](std::size_t k) {
    fits_[k].emplace(*plan_, values(round_[k].target), round_[k].form, options_);
  });
}

bool RegressionSet::step() {
  parallel_for(options_.executor, fits_.size(), [&](std::size_t k) { fits_[k].value().step(); });
  return stop_reason() == StopReason::running;
}

void RegressionSet::end_round() {
  parallel_for(options_.executor, fits_.size(), [&](std::size_t k) {
    round_[k].fit = fits_[k].value().completed();
    add_centre(round_[k]);
  });
  std::move(round_.begin(), round_.end(), std::back_inserter(regressions));
  round_.clear();
  fits_.clear();
}

Progress RegressionSet::progress() const {
  Progress result;
  for (const std::optional<StagedFit>& fit : fits_) {
    const Progress own = fit.value().progress();
    result.iteration = std::max(result.iteration, own.iteration);
    result.fraction += own.fraction / static_cast<double>(fits_.size());
    if (&fit == fits_.data()) result.loss = own.loss;
  }
  return result;
}

StopReason RegressionSet::stop_reason() const {
  StopReason reason = StopReason::converged;
  for (const std::optional<StagedFit>& fit : fits_)
    reason = std::max(reason, fit.value().stop_reason());
  return reason;
}

void RegressionSet::add_centre(Regression& regression) const {
  StagedParts& parts = regression.fit.parts;
  kernels::axpy(1, centre(regression.target), parts.functions.steps.front().row(0));
  for (StageProcess& stage : parts.processes) {
    if (!stage.centre.empty()) kernels::axpy(1, centre(regression.target), stage.centre);
  }
}

void RegressionSet::condition_on_all_runs(Regression& regression) const {
  regression.fit.parts = condition(*plan_, StagePlan::kWhole, values(regression.target),
                                   regression.fit.priors, options_.ingredients);
  add_centre(regression);
}

}  // namespace ifc
