#include "fit/blend/regression_set.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "kernels/kernels.hpp"

namespace ifc {
namespace {

/// A product kernel costs an exponential for each input, and has four parameters for each.
constexpr std::size_t kMostProductInputs = 16;

}  // namespace

RegressionSet::RegressionSet(std::span<const TrainingSet> parts, const TrainOptions& options)
    : options_(options),
      targets_(parts, options.ingredients),
      plan_(parts.front(), targets_.values(Target::field), options) {
  const bool with_product =
      options.ingredients.product_kernel && !options.fast && plan_.x.cols() <= kMostProductInputs;
  for (const Target target : {Target::field, Target::shape, Target::log_size}) {
    if (targets_.values(target).size() == 0) continue;
    regressions_.push_back({target, KernelForm::bell});
    if (with_product) regressions_.push_back({target, KernelForm::product});
  }
}

std::vector<StagedFit> RegressionSet::make_fits() const {
  std::vector<std::optional<StagedFit>> made(regressions_.size());
  parallel_for(options_.executor, made.size(), [&](std::size_t k) {
    made[k].emplace(plan_, targets_.values(regressions_[k].target), regressions_[k].form, options_);
  });
  std::vector<StagedFit> fits;
  fits.reserve(made.size());
  for (std::optional<StagedFit>& fit : made) fits.push_back(std::move(fit).value());
  return fits;
}

void RegressionSet::begin() {
  if (fits_.empty() && !finished_) fits_ = make_fits();
}

bool RegressionSet::step() {
  if (stop_ != StopReason::running) return false;
  begin();
  parallel_for(options_.executor, fits_.size(), [&](std::size_t k) { fits_[k].step(); });
  progress_ = {.loss = first().progress().loss};
  stop_ = StopReason::converged;
  for (const StagedFit& fit : fits_) {
    progress_.iteration = std::max(progress_.iteration, fit.progress().iteration);
    progress_.fraction += fit.progress().fraction;
    stop_ = std::max(stop_, fit.stop_reason());
  }
  progress_.fraction /= static_cast<double>(fits_.size());
  return stop_ == StopReason::running;
}

void RegressionSet::finish() {
  regressions_ = completed();
  fits_ = std::vector<StagedFit>();
  finished_ = true;
}

double RegressionSet::least_left_out_square() const {
  const auto least = [&](Target target) {
    double square = targets_.values(target).size() > 0 ? std::numeric_limits<double>::max() : 0;
    for (std::size_t k = 0; k < fits_.size(); ++k) {
      if (regressions_[k].target == target) square = std::min(square, fits_[k].left_out_square());
    }
    return square;
  };
  if (!targets_.has_sizes()) return least(Target::field);
  const double size_square = targets_.typical_size * targets_.typical_size;
  return std::min(least(Target::field),
                  size_square * least(Target::log_size) + least(Target::shape));
}

void RegressionSet::add_centre(Regression& regression) const {
  const std::vector<double>& centre = targets_.centre(regression.target);
  StagedParts& parts = regression.fit.parts;
  kernels::axpy(1, centre, parts.functions.steps.front().row(0));
  for (StageProcess& stage : parts.processes) {
    if (!stage.centre.empty()) kernels::axpy(1, centre, stage.centre);
  }
}

std::vector<Regression> RegressionSet::completed() const {
  if (finished_) return regressions_;
  const std::vector<StagedFit> unbegun = fits_.empty() ? make_fits() : std::vector<StagedFit>();
  std::vector<Regression> result = regressions_;
  parallel_for(options_.executor, result.size(), [&](std::size_t k) {
    result[k].fit = (fits_.empty() ? unbegun : fits_)[k].completed();
    add_centre(result[k]);
  });
  return result;
}

void RegressionSet::condition_on_all_runs(Regression& regression) const {
  if (!plan_.exceeds(StagePlan::kTrial)) return;
  regression.fit.parts = given_all_runs(plan_, targets_.values(regression.target),
                                        regression.fit.priors, options_.ingredients);
  add_centre(regression);
}

}  // namespace ifc
