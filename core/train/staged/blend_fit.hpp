#pragma once

#include <memory>

#include "train/fit.hpp"
#include "train/staged/network_trial.hpp"

namespace ifc {

/// The default model's training: kernel regression in stages, and then, where that leaves a
/// sizeable error, a trial of the neural ODE beside it.
class BlendFit : public Fit {
 public:
  BlendFit(const TrainingSet& data, const TrainOptions& options);

  bool step() override;
  [[nodiscard]] Progress progress() const override;
  [[nodiscard]] StopReason stop_reason() const override;
  [[nodiscard]] FitResult result() override;

 private:
  [[nodiscard]] bool allows_network() const;
  void consider_network();

  const TrainingSet& data_;
  TrainOptions options_;
  StagedFit stages_;
  std::unique_ptr<NetworkTrial> trial_;  ///< Null unless a network is trained.
  bool running_ = true;
  bool no_iterations_for_network_ = false;
};

}  // namespace ifc
