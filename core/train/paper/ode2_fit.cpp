#include <utility>

#include "train/paper/fits.hpp"
#include "train/paper/lbfgs_fit.hpp"
#include "train/paper/ode2_objective.hpp"

namespace ifc {
namespace {

/// Two stages: the latent functions under a still basis, and then everything together.
class Ode2Fit : public LbfgsFit {
 public:
  Ode2Fit(std::unique_ptr<Ode2Objective> objective, const TrainOptions& options, bool one_level)
      : LbfgsFit(objective->parameter_count(), iteration_limit(options, 200, 600)),
        objective_(std::move(objective)),
        // With one level the basis has nowhere to move.
        joint_iterations_(one_level ? 0 : optimiser_.options().max_iterations / 5) {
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

  [[nodiscard]] std::shared_ptr<const Surrogate> surrogate() override {
    return make_ode2(objective_->parts(optimiser_.parameters()));
  }

 private:
  std::unique_ptr<Ode2Objective> objective_;
  std::size_t joint_iterations_;  ///< Zero once they have begun.
};

}  // namespace

std::unique_ptr<Fit> make_ode2_fit(const TrainingSet& data, const TrainOptions& options) {
  return std::make_unique<Ode2Fit>(
      std::make_unique<Ode2Objective>(data, options.rank, options.executor), options,
      data.levels.size() == 1);
}

}  // namespace ifc
