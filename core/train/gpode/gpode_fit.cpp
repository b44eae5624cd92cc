#include "train/gpode/gpode_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <cstdio>
#include "support/message.hpp"
#include "train/gpode/band_fit.hpp"
#include "train/gpode/curve_fit.hpp"
#include "train/gpode/truncation.hpp"
#include "train/tune.hpp"

namespace ifc {
namespace {

LbfgsOptions stage_optimiser(const TrainOptions& options, std::size_t stages) {
  const std::size_t usual = options.fast ? 20 : TUNE("ITER", 80);
  return {.max_iterations = options.iterations > 0
                                ? std::max<std::size_t>(options.iterations / stages, 1)
                                : usual,
          .gradient_tolerance = 1e-3,
          .loss_tolerance = TUNE("TOL", 0.01),
          .window = 5};
}

}  // namespace

GpodeFit::GpodeFit(const TrainingSet& data, const TrainOptions& options)
    : data_(data),
      options_(options),
      plan_(std::make_shared<StagePlan>(data, options)),
      posterior_(*plan_, data.scores_view(), options.ingredients),
      optimiser_(StageEvidence::parameter_count(plan_->x.cols()),
                 stage_optimiser(options, plan_->stages.size())),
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

void GpodeFit::begin_stage() {
  StageEvidence& evidence = evidence_[stage_];
  posterior_.describe_next(evidence.sample());
  const bool learned = stage_ > 0;
  optimiser_.start(
      evidence.begin(learned ? evidence_[stage_ - 1].prior().kernel : plan_->kernel, learned));
}

void GpodeFit::end_stage() {
  StageEvidence& evidence = evidence_[stage_];
  const double loss = evidence.evaluate(optimiser_.parameters(), gradient_);
  if (!std::isfinite(loss)) fail("the fit broke down: its loss is not finite");
  if (TUNE("V", 0)) {
    std::fprintf(stderr, "stage %zu it %zu ev %zu stop %d loss %.2f:", stage_,
                 optimiser_.iterations(), optimiser_.evaluations(), int(optimiser_.stop()), loss);
    for (double p : optimiser_.parameters()) std::fprintf(stderr, " %.1f", p);
    std::fprintf(stderr, " | %.3f %.3f\n", evidence.prior().shares[0], evidence.prior().shares[1]);
  }
  finished_loss_ += loss;
  cut_short_ = cut_short_ || optimiser_.stop() == LbfgsStop::iteration_limit;
  posterior_.add_next(evidence.prior());
  ++stage_;
  if (!ended()) begin_stage();
}

bool GpodeFit::step() {
  if (ended()) return false;
  ++iterations_;
  if (!optimiser_.step(evidence_[stage_])) end_stage();
  return !ended();
}

Progress GpodeFit::progress() const {
  const std::size_t done = ended() ? 0 : optimiser_.iterations();
  const std::size_t most = stage_optimiser(options_, evidence_.size()).max_iterations;
  const double stages =
      static_cast<double>(stage_) + static_cast<double>(done) / static_cast<double>(most);
  const double loss = finished_loss_ + (done > 0 ? optimiser_.loss() : 0);
  return {iterations_, stages / static_cast<double>(evidence_.size()),
          loss / static_cast<double>(data_.runs)};
}

std::string_view GpodeFit::stop_reason() const {
  if (!ended()) return "running";
  return cut_short_ ? "iteration limit" : "converged";
}

GpodeResult GpodeFit::result() const {
  if (!ended()) {
    GpodeFit hurried = *this;
    while (!hurried.ended()) hurried.end_stage();
    return hurried.result();
  }
  StageFunctions functions = posterior_.functions();
  const std::vector<Matrix<double>> steps = steps_on_design(*plan_, data_, functions);
  const CurveFit curve = fit_curve(plan_->curve, steps, options_.ingredients);
  Band band = fit_band(*plan_, data_, evidence_, curve, steps);
  Truncation truncation = truncate(data_, steps, left_out_square(evidence_), functions);
  band.floor += truncation.dropped_square;
  return {make_gpode({curve.curve, std::move(functions), std::move(truncation.basis)}),
          std::move(band), curve.order};
}

}  // namespace ifc
