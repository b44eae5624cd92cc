#pragma once

#include <cstddef>

#include "fit/paper/neural_fit.hpp"
#include "numerics/lbfgs.hpp"

namespace ifc {

/// A fit by L-BFGS of an objective that integrates numerically, and must be checked as it goes.
class LbfgsFit : public NeuralFit {
 public:
  [[nodiscard]] Progress progress() const override {
    const std::size_t done = optimiser_.iterations();
    return {done, running() ? static_cast<double>(done) / static_cast<double>(limit_) : 1,
            optimiser_.loss()};
  }
  [[nodiscard]] StopReason stop_reason() const override { return optimiser_.stop(); }

 protected:
  LbfgsFit(std::size_t parameter_count, std::size_t limit)
      : optimiser_(parameter_count,
                   {.history = 30, .max_iterations = limit, .loss_tolerance = 1e-4, .window = 20}),
        limit_(limit) {}

  [[nodiscard]] bool running() const { return optimiser_.stop() == StopReason::running; }

  template <class Loss>
  void iterate(Loss& loss) {
    constexpr std::size_t kCheckInterval = 25;
    if (!running()) return;
    if (optimiser_.step(loss) && optimiser_.iterations() % kCheckInterval != 0) return;
    if (loss.refine(optimiser_.parameters())) optimiser_.objective_changed();
  }

  Lbfgs optimiser_;

 private:
  std::size_t limit_;
};

}  // namespace ifc
