#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "model/band.hpp"
#include "numerics/lbfgs.hpp"
#include "train/fit.hpp"
#include "train/gpode/stage_posterior.hpp"

namespace ifc {

struct GpodeResult {
  std::shared_ptr<const Surrogate> surrogate;
  Band band;
  /// The order of convergence, where the levels determine it.
  std::optional<double> order;
};

/// The default model's training: for each stage in turn, L-BFGS on the evidence for its prior, then
/// the exact posterior under that prior.
class GpodeFit : public Fit {
 public:
  GpodeFit(const TrainingSet& data, const TrainOptions& options);

  bool step() override;
  [[nodiscard]] Progress progress() const override;
  [[nodiscard]] std::string_view stop_reason() const override;
  [[nodiscard]] std::shared_ptr<const Surrogate> surrogate() override { return result().surrogate; }

  /// Stages that are not finished yet take the best prior so far.
  [[nodiscard]] GpodeResult result() const;

 private:
  [[nodiscard]] bool ended() const { return stage_ == evidence_.size(); }
  void begin_stage();
  void end_stage();

  const TrainingSet& data_;
  TrainOptions options_;
  std::shared_ptr<const StagePlan> plan_;
  std::vector<StageEvidence> evidence_;
  StagePosterior posterior_;
  Lbfgs optimiser_;
  std::vector<double> gradient_;
  std::size_t stage_ = 0;
  std::size_t iterations_ = 0;
  double finished_loss_ = 0;
  bool cut_short_ = false;
};

}  // namespace ifc
