#include "train/staged/gpode_fit.hpp"

namespace ifc {

GpodeFit::GpodeFit(const TrainingSet& data, const TrainOptions& options)
    : data_(data), ingredients_(options.ingredients), stages_(data, options) {
  if (ingredients_.neural_ode && !options.fast) network_ = NetworkMember::make(data, options);
}

bool GpodeFit::step() {
  if (uses_network_) {
    running_ = running_ && network_->step();
  } else if (running_ && !stages_.step()) {
    running_ = uses_network_ = network_ && NetworkMember::may_help(stages_);
  }
  return running_;
}

Progress GpodeFit::progress() const {
  // About the share of the time that the kernel features take when a network follows.
  const double kernel_share = network_ ? 0.2 : 1;
  Progress progress = stages_.progress();
  progress.fraction *= kernel_share;
  if (uses_network_) {
    progress.iteration += network_->progress().iteration;
    progress.fraction += (1 - kernel_share) * network_->progress().fraction;
  }
  if (!running_) progress.fraction = 1;
  return progress;
}

StopReason GpodeFit::stop_reason() const {
  if (running_) return StopReason::running;
  return stages_.reached_limit() ? StopReason::iteration_limit : StopReason::converged;
}

GpodeResult GpodeFit::result() {
  return assemble(data_, stages_, uses_network_ ? network_->weigh(stages_.plan()) : NetworkShare{},
                  ingredients_);
}

}  // namespace ifc
