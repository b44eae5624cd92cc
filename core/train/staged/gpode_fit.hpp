#pragma once

#include <memory>

#include "train/fit.hpp"
#include "train/staged/assembly.hpp"

namespace ifc {

/// The default model's training: the kernel features, and then the neural ODE where it may help.
class GpodeFit : public Fit {
 public:
  GpodeFit(const TrainingSet& data, const TrainOptions& options);

  bool step() override;
  [[nodiscard]] Progress progress() const override;
  [[nodiscard]] StopReason stop_reason() const override;
  [[nodiscard]] std::shared_ptr<const Surrogate> surrogate() override { return result().surrogate; }

  /// The surrogate with its band.
  [[nodiscard]] GpodeResult result();

 private:
  const TrainingSet& data_;
  Ingredients ingredients_;
  StagedFit stages_;
  std::unique_ptr<NetworkMember> network_;
  bool uses_network_ = false;
  bool running_ = true;
};

}  // namespace ifc
