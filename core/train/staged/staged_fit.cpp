#include "train/staged/staged_fit.hpp"

#include <algorithm>
#include <cmath>

#include "support/message.hpp"
#include "train/run_sample.hpp"

namespace ifc {
namespace {

/// The variance is conditioned on at most this many runs, since loading a model factors their
/// covariance. More runs would only narrow it.
constexpr std::size_t kVarianceRuns = 600;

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

}  // namespace

StagedFit::StagedFit(const TrainingSet& data, const TrainOptions& options)
    : plan_(std::make_shared<StagePlan>(data, options)),
      most_iterations_(options.iterations),
      filter_(*plan_, data.scores_view(), options.ingredients),
      optimiser_(StageEvidence::parameter_count(plan_->x.cols()),
                 {.max_iterations = options.fast ? 25U : 150U,
                  .gradient_tolerance = 1e-3,
                  .loss_tolerance = 0.01}),
      gradient_(StageEvidence::parameter_count(plan_->x.cols())) {
  evidence_.reserve(plan_->stages.size());
  for (const StagePlan::Stage& stage : plan_->stages) {
    const std::size_t regressors = std::min(evidence_.size(), StagePrior::kRegressors);
    evidence_.emplace_back(
        StageSample(stage.sample.size(), plan_->x.cols(), data.components, regressors),
        plan_->kernel, options.ingredients);
  }
  begin_stage();
}

void StagedFit::begin_stage() {
  StageEvidence& evidence = evidence_[stage_];
  filter_.describe_next(evidence.sample());
  if (most_iterations_ > 0) {
    const std::size_t stages_left = evidence_.size() - stage_;
    optimiser_.options().max_iterations =
        (most_iterations_ - finished_iterations_ + stages_left - 1) / stages_left;
  }
  const bool learned = stage_ > 0;
  optimiser_.start(
      evidence.begin(learned ? evidence_[stage_ - 1].prior().kernel : plan_->kernel, learned));
}

void StagedFit::end_stage() {
  StageEvidence& evidence = evidence_[stage_];
  const double loss = evidence.evaluate(optimiser_.parameters(), gradient_);
  if (!std::isfinite(loss)) fail("the fit broke down: its loss is not finite");
  finished_loss_ += loss;
  finished_iterations_ += optimiser_.iterations();
  stop_ = std::max(stop_, optimiser_.stop());
  filter_.add_next(evidence.prior());
  ++stage_;
  if (!ended()) begin_stage();
}

bool StagedFit::step() {
  if (ended()) return false;
  if (!optimiser_.step(evidence_[stage_])) end_stage();
  return !ended();
}

FittedStages StagedFit::completed() const {
  if (!ended()) {
    StagedFit hurried = *this;
    while (!hurried.ended()) hurried.end_stage();
    return hurried.completed();
  }
  FittedStages result{plan_,
                      {plan_->curve, filter_.functions(), std::vector<double>(stage_, 1)},
                      {},
                      left_out_square(evidence_)};
  const std::size_t most = variance_runs_per_stage(*plan_);
  for (std::size_t t = 0; t < stage_; ++t) {
    result.parts.processes.push_back(filter_.process(t, evidence_[t].prior()));
    result.parts.processes.back().x = gather_rows(plan_->x, thinned(plan_->stages[t].sample, most));
    result.errors.push_back(evidence_[t].left_out_errors());
  }
  return result;
}

Progress StagedFit::progress() const {
  const std::size_t done = ended() ? 0 : optimiser_.iterations();
  const double stages = static_cast<double>(stage_) +
                        (done > 0 ? static_cast<double>(done) /
                                        static_cast<double>(optimiser_.options().max_iterations)
                                  : 0);
  const double loss = finished_loss_ + (done > 0 ? optimiser_.loss() : 0);
  return {finished_iterations_ + done, stages / static_cast<double>(evidence_.size()),
          loss / static_cast<double>(plan_->x.rows())};
}

}  // namespace ifc
