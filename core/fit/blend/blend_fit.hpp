#pragma once

#include <deque>
#include <memory>
#include <span>

#include "fit/blend/network_trial.hpp"
#include "fit/blend/regression_set.hpp"
#include "fit/fit.hpp"

namespace ifc {

/// The default model's training. Each part in turn gets its set of regressions, and then, where
/// those leave a sizeable error, a trial of the neural ODE. Several parts are also fitted together.
class BlendFit : public Fit {
 public:
  BlendFit(std::span<const TrainingSet> parts, const TrainOptions& options);

  bool step() override;
  [[nodiscard]] Progress progress() const override;
  [[nodiscard]] StopReason stop_reason() const override;
  [[nodiscard]] std::vector<FitResult> result() override;

 private:
  [[nodiscard]] bool allows_network() const;
  bool begin_network();
  void end_set();

  std::span<const TrainingSet> parts_;
  TrainOptions options_;  ///< With one set's share of the iterations.
  /// One for each part, and then that of all the parts if there are several.
  std::deque<RegressionSet> sets_;
  std::size_t current_ = 0;
  std::unique_ptr<NetworkTrial> trial_;  ///< Of the current part, if it has one.
  std::vector<NetworkShare> networks_;   ///< Of the parts before it.
  std::size_t finished_iterations_ = 0;
  std::size_t most_iterations_;
  StopReason stop_ = StopReason::converged;
  bool running_ = true;
};

}  // namespace ifc
