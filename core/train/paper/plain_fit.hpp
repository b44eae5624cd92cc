#pragma once

#include <memory>

#include "train/paper/collapsed_loss.hpp"
#include "train/paper/lbfgs_fit.hpp"

namespace ifc {

/// IFC-GPODE with network features, and its bases integrated out exactly.
class PlainFit : public LbfgsFit {
 public:
  PlainFit(const TrainingSet& data, const TrainOptions& options);

  bool step() override;
  [[nodiscard]] std::shared_ptr<const Surrogate> surrogate() override;
  /// These networks and kernels, with the bases' posterior given other runs in the same tiers.
  [[nodiscard]] std::shared_ptr<const Surrogate> surrogate_given(const TrainingSet& data);

 private:
  PlainFit(std::unique_ptr<CollapsedLoss> loss, const TrainOptions& options);

  std::unique_ptr<CollapsedLoss> loss_;
};

}  // namespace ifc
