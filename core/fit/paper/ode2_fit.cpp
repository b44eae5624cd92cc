#include <utility>

#include "fit/paper/lbfgs_fit.hpp"
#include "fit/paper/ode2_objective.hpp"

namespace ifc {
namespace {

/// Two stages: the latent functions under a still basis, and then everything together.
class Ode2Fit : public LbfgsFit {
 public:
  Ode2Fit(const TrainingSet& data, std::unique_ptr<Ode2Objective> objective,
          const TrainOptions& options)
      : LbfgsFit(objective->parameter_count(), options.iterations),
        objective_(std::move(objective)),
        // With one level the basis has nowhere to move.
        joint_iterations_(data.levels.size() == 1 ? 0 : optimiser_.options().max_iterations / 5) {
    Random random(options.seed);
    optimiser_.options().max_iterations -= joint_iterations_;
    optimiser_.start(objective_->initial_parameters(random));
  }

  bool step() override {
    iterate(*objective_);
    if (!running() && joint_iterations_ > 0) {
      optimiser_.options().max_iterations =
          optimiser_.iterations() + std::exchange(joint_iterations_, 0);
      objective_->release(optimiser_.parameters());
      optimiser_.objective_changed();
    }
    return running();
  }

  [[nodiscard]] NeuralModel model() override { return objective_->parts(optimiser_.parameters()); }

 private:
  std::unique_ptr<Ode2Objective> objective_;
  std::size_t joint_iterations_;  ///< Zero once they have begun.
};

}  // namespace

std::unique_ptr<NeuralFit> make_ode2_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<Ode2Fit>(
      data, std::make_unique<Ode2Objective>(data, options.rank, options.executor), options);
}

}  // namespace ifc
