#include "train/staged/blend_fit.hpp"

#include <algorithm>

#include "train/staged/assembly.hpp"

namespace ifc {

BlendFit::BlendFit(const TrainingSet& data, const TrainOptions& options)
    : data_(data), options_(options), stages_(data, options) {}

bool BlendFit::allows_network() const { return options_.ingredients.neural_ode && !options_.fast; }

void BlendFit::consider_network() {
  if (!allows_network() || !NetworkTrial::may_help(stages_)) return;
  TrainOptions options = options_;
  if (options.iterations > 0) {
    options.iterations -= stages_.progress().iteration;
    no_iterations_for_network_ = options.iterations == 0;
  }
  if (!no_iterations_for_network_) trial_ = NetworkTrial::make(data_, options);
}

bool BlendFit::step() {
  if (trial_) {
    running_ = running_ && trial_->step();
  } else if (running_ && !stages_.step()) {
    consider_network();
    running_ = trial_ != nullptr;
  }
  return running_;
}

Progress BlendFit::progress() const {
  // About the share of the time that the stages take when a network follows.
  const double staged_share = allows_network() ? 0.2 : 1;
  Progress progress = stages_.progress();
  progress.fraction *= staged_share;
  if (trial_) {
    progress.iteration += trial_->progress().iteration;
    progress.fraction += (1 - staged_share) * trial_->progress().fraction;
  }
  if (!running_) progress.fraction = 1;
  return progress;
}

StopReason BlendFit::stop_reason() const {
  if (running_) return StopReason::running;
  if (no_iterations_for_network_) return StopReason::iteration_limit;
  return std::max(stages_.stop_reason(), trial_ ? trial_->stop_reason() : StopReason::converged);
}

FitResult BlendFit::result() {
  const NetworkShare network = trial_ ? trial_->weigh(stages_.plan()) : NetworkShare{};
  return assemble_blend(data_, stages_.completed(), network, options_.ingredients);
}

}  // namespace ifc
