#include "train/staged/staged_fit.hpp"

#include <algorithm>
#include <cmath>

#include "support/message.hpp"

namespace ifc {
namespace {

std::size_t iterations_per_stage(const TrainOptions& options, std::size_t stages) {
  if (options.iterations > 0) return std::max<std::size_t>(options.iterations / stages, 1);
  return options.fast ? 25 : 150;
}

}  // namespace

StagedFit::StagedFit(const TrainingSet& data, const TrainOptions& options)
    : plan_(std::make_shared<StagePlan>(data, options)),
      stage_iterations_(iterations_per_stage(options, plan_->stages.size())),
      posterior_(*plan_, data.scores_view(), options.ingredients),
      optimiser_(StageEvidence::parameter_count(plan_->x.cols()),
                 {.max_iterations = stage_iterations_,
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
  posterior_.describe_next(evidence.sample());
  const bool learned = stage_ > 0;
  optimiser_.start(
      evidence.begin(learned ? evidence_[stage_ - 1].prior().kernel : plan_->kernel, learned));
}

void StagedFit::end_stage() {
  StageEvidence& evidence = evidence_[stage_];
  const double loss = evidence.evaluate(optimiser_.parameters(), gradient_);
  if (!std::isfinite(loss)) fail("the fit broke down: its loss is not finite");
  finished_loss_ += loss;
  reached_limit_ = reached_limit_ || optimiser_.stop() == StopReason::iteration_limit;
  posterior_.add_next(evidence.prior());
  ++stage_;
  if (!ended()) begin_stage();
}

bool StagedFit::step() {
  if (ended()) return false;
  ++iterations_;
  if (!optimiser_.step(evidence_[stage_])) end_stage();
  return !ended();
}

void StagedFit::hurry() {
  while (!ended()) end_stage();
}

Progress StagedFit::progress() const {
  const std::size_t done = ended() ? 0 : optimiser_.iterations();
  const double stages = static_cast<double>(stage_) +
                        static_cast<double>(done) / static_cast<double>(stage_iterations_);
  const double loss = finished_loss_ + (done > 0 ? optimiser_.loss() : 0);
  return {iterations_, stages / static_cast<double>(evidence_.size()),
          loss / static_cast<double>(plan_->x.rows())};
}

}  // namespace ifc
