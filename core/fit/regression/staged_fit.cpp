#include "fit/regression/staged_fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

/// The variance is conditioned on at most this many runs, since loading a model factors their
/// covariance. More runs would only narrow it.
constexpr std::size_t kVarianceRuns = 600;
/// A search ends when a few iterations together gain less than this for each run.
constexpr double kLossTolerance = 0.03;

/// The largest number of runs that every stage's sample can keep within that budget.
std::size_t variance_runs_per_stage(const StagePlan& plan) {
  for (std::size_t most = kVarianceRuns;; --most) {
    std::size_t total = 0;
    for (const StagePlan::Stage& stage : plan.stages) total += std::min(stage.sample.size(), most);
    if (total <= kVarianceRuns) return most;
  }
}

/// Evenly spread, since a sample is in the order of the user's rows.
std::vector<std::size_t> thinned(const std::vector<std::size_t>& sample, std::size_t most) {
  std::vector<std::size_t> kept(std::min(sample.size(), most));
  for (std::size_t k = 0; k < kept.size(); ++k) kept[k] = sample[k * sample.size() / kept.size()];
  return kept;
}

StagedParts parts_of(const StagePlan& plan, const StageFilter& filter,
                     std::span<const StagePrior> priors) {
  StagedParts parts{plan.curve, filter.functions(), std::vector<double>(priors.size(), 1)};
  parts.curve.orders.assign(priors.size(), kAssumedOrder);
  const std::size_t most = variance_runs_per_stage(plan);
  for (std::size_t t = 0; t < priors.size(); ++t) {
    parts.processes.push_back(filter.process(t, priors[t]));
    parts.processes.back().x = gather_rows(plan.x, thinned(plan.stages[t].sample, most));
  }
  return parts;
}

/// Of an input with two values, the runs can set only one.
std::size_t free_parameters(const StagePlan& plan, std::size_t stage, const InputKernel& kernel) {
  std::size_t count = KernelGram::parameter_count(kernel);
  for (const InputLimits& limits : plan.stages[stage].limits) {
    if (limits.has_two_values) count -= kernel.is_product() ? 3 : 1;
    if (limits.is_idle) count -= 1 + kernel.ridges.rows();
  }
  return count;
}

}  // namespace

InputKernel kernel_of_form(const StagePlan& plan, KernelForm form) {
  InputKernel kernel = plan.kernel;
  if (form == KernelForm::product) kernel.factors = {InputKernel::kFactorRows, kernel.inputs()};
  if (form == KernelForm::ridge) kernel.ridges = {InputKernel::kRidges, kernel.inputs()};
  return kernel;
}

bool supports(const StagePlan& plan, std::size_t stage, KernelForm form) {
  const std::size_t parameters = free_parameters(plan, stage, kernel_of_form(plan, form));
  return form == KernelForm::rbf || static_cast<double>(plan.stages[stage].sample.size()) >=
                                        kRunsPerParameter * static_cast<double>(parameters);
}

StagedFit::StagedFit(const StagePlan& plan, ConstView scores, KernelForm form,
                     const TrainOptions& options)
    : plan_(&plan),
      max_iterations_(options.iterations),
      priors_(plan.stages.size(), {kernel_of_form(plan, form)}),
      filter_(plan, StagePlan::kTrial, scores, priors_[0].kernel, options.ingredients),
      optimiser_(
          StageEvidence::parameter_count(priors_[0].kernel),
          {.max_iterations = options.fast ? 15U : 150U, .gradient_tolerance = 1e-3, .window = 4}),
      gradient_(optimiser_.parameters().size()),
      learned_(gradient_) {
  stages_.reserve(plan.stages.size());
  for (const StagePlan::Stage& stage : plan.stages) {
    const auto evidence = [&](std::size_t regressors) {
      return StageEvidence(
          {stage.sample.size(), plan.x.cols(), scores.cols, regressors}, priors_[0].kernel,
          (regressors == 0 ? stage : plan.stages.front()).limits, options.ingredients);
    };
    stages_.push_back({evidence(std::min(stages_.size(), StagePrior::kRegressors))});
    // With fewer values than parameters, a fit of their own could be exact by chance.
    const std::size_t runs = stage.sample.size();
    if (stages_.size() > 1 && options.ingredients.fresh_start && runs >= kMinRuns &&
        runs * scores.cols > 2 * plan.x.cols() && supports(plan, stages_.size() - 1, form)) {
      stages_.back().alone.emplace(evidence(0));
    }
  }
  begin_stage();
}

void StagedFit::begin_stage() {
  filter_.describe_next(stages_[stage_].linked.sample());
  start_search(stage_ > 0 ? learned_ : std::span<const double>());
}

void StagedFit::start_search(std::span<const double> learned) {
  if (max_iterations_ > 0) {
    const std::size_t stages_left = stages_.size() - stage_;
    optimiser_.options().max_iterations =
        (max_iterations_ - finished_iterations_ + stages_left - 1) / stages_left;
  }
  optimiser_.options().loss_tolerance =
      kLossTolerance * static_cast<double>(plan_->stages[stage_].sample.size());
  optimiser_.start(stages_[stage_].current().begin(learned));
}

bool StagedFit::fresh_start_may_help() const {
  if (!stages_[stage_].alone) return false;
  // The coarser stage is plainly of use if the step from it is tiny, or is small and not the
  // rougher of the two.
  const StageEvidence& linked = stages_[stage_].linked;
  const bool is_rougher =
      stages_[stage_ - 1].current().left_out_square() > linked.left_out_square();
  if (linked.step_share() < kNegligibleShare * (is_rougher ? kNegligibleShare : 1)) return false;
  return (max_iterations_ == 0 || finished_iterations_ < max_iterations_);
}

double StagedFit::optimism_from(std::size_t stage) const {
  return optimism(free_parameters(*plan_, stage, priors_[0].kernel),
                  plan_->stages[stage].sample.size());
}

/// A hurried stage is not tried afresh.
void StagedFit::end_search(bool hurried) {
  Stage& stage = stages_[stage_];
  double loss = stage.current().evaluate(optimiser_.parameters(), gradient_);
  if (!std::isfinite(loss)) fail("the fit broke down: its loss is not finite");
  finished_iterations_ += optimiser_.iterations();
  const bool was_alone = stage.fresh;
  if (was_alone)
    stage.fresh =
        optimism_from(stage_) * stage.current().left_out_square() < stage.linked.left_out_square();
  if (stage.fresh == was_alone) {
    std::copy(optimiser_.parameters().begin(), optimiser_.parameters().end(), learned_.begin());
    stop_ = std::max(stop_, optimiser_.stop());
    stage_loss_ = loss;
  }
  if (!was_alone && !hurried && fresh_start_may_help()) {
    stage.fresh = true;
    filter_.describe_next_afresh(stage.alone->sample());
    return start_search({});
  }
  finished_loss_ += stage_loss_;
  StagePrior& prior = priors_[stage_] = stage.current().prior();
  prior.fresh = stage.fresh;
  if (prior.fresh) prior.shares = {-1, 0};
  filter_.add_next(prior);
  ++stage_;
  if (!ended()) begin_stage();
}

bool StagedFit::step() {
  if (ended()) return false;
  if (!optimiser_.step(stages_[stage_].current())) end_search(false);
  return !ended();
}

FittedStages StagedFit::completed() const {
  if (!ended()) {
    StagedFit hurried = *this;
    while (!hurried.ended()) hurried.end_search(true);
    return hurried.completed();
  }
  FittedStages result{parts_of(*plan_, filter_, priors_), priors_};
  for (std::size_t t = 1; t < stages_.size(); ++t)
    result.first_stage = stages_[t].fresh ? t : result.first_stage;
  result.errors = {plan_->held_out.size(), stages_[0].linked.sample().components};
  for (std::size_t t = result.first_stage; t < stages_.size(); ++t) {
    const RunRange rows = plan_->stages[t].held_out;
    const View errors = result.errors.view().row_range(rows.first, rows.count);
    stages_[t].current().held_out_errors(plan_->stages[t].folds, errors);
    copy(scaled(std::sqrt(optimism_from(result.first_stage) / static_cast<double>(rows.count)),
                errors),
         errors);
  }
  return result;
}

StagedParts condition(const StagePlan& plan, StagePlan::Budget budget, ConstView scores,
                      std::span<const StagePrior> priors, const Ingredients& ingredients) {
  StageFilter filter(plan, budget, scores, priors[0].kernel, ingredients);
  for (const StagePrior& prior : priors) filter.add_next(prior);
  return parts_of(plan, filter, priors);
}

Progress StagedFit::progress() const {
  const std::size_t done = ended() ? 0 : optimiser_.iterations();
  // A stage's two searches count as half of it each.
  const double within = done == 0 ? 0
                                  : static_cast<double>(done) /
                                        static_cast<double>(optimiser_.options().max_iterations);
  const double searches = ended() ? 0 : (stages_[stage_].fresh ? 1 : 0) + within;
  const double loss = finished_loss_ + (done > 0 ? optimiser_.loss() : 0);
  return {finished_iterations_ + done,
          (static_cast<double>(stage_) + searches / 2) / static_cast<double>(stages_.size()),
          loss / static_cast<double>(plan_->x.rows())};
}

}  // namespace ifc
