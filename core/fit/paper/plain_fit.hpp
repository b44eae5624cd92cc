#pragma once

#include <memory>

#include "fit/paper/collapsed_loss.hpp"
#include "fit/paper/lbfgs_fit.hpp"

namespace ifc {

/// IFC-GPODE with network features, and its bases integrated out exactly.
class PlainFit : public LbfgsFit {
 public:
  PlainFit(const TrainingSet& data, const TrainOptions& options);

  bool step() override;
  [[nodiscard]] NeuralModel model() override;

  /// These networks and kernels, with the posterior given some runs in the same tiers. Its scores
  /// are their components.
  [[nodiscard]] NeuralParts given(const TrainingSet& runs);

 private:
  PlainFit(const TrainingSet& data, std::unique_ptr<CollapsedLoss> loss,
           const TrainOptions& options);

  const TrainingSet& data_;
  std::unique_ptr<CollapsedLoss> loss_;
};

}  // namespace ifc
