#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "numerics/lbfgs.hpp"
#include "train/staged/stage_filter.hpp"

namespace ifc {

/// The stages' posterior in the training set's components, before calibration. Its curve has no
/// orders yet.
struct FittedStages {
  std::shared_ptr<const StagePlan> plan;
  StagedParts parts;
  std::vector<LeftOutErrors> errors = {};
  double left_out_square = 0;
};

/// Fits the kernel regression: for each stage in turn, L-BFGS on the evidence for its prior, then
/// the exact posterior under that prior.
class StagedFit {
 public:
  /// `data` must outlive it.
  StagedFit(const TrainingSet& data, const TrainOptions& options);

  /// One iteration, without heap allocation. Returns false once every stage has ended.
  bool step();

  [[nodiscard]] bool ended() const { return stage_ == evidence_.size(); }
  [[nodiscard]] StopReason stop_reason() const { return ended() ? stop_ : StopReason::running; }
  [[nodiscard]] Progress progress() const;

  [[nodiscard]] const StagePlan& plan() const { return *plan_; }
  /// Needs every stage to have ended.
  [[nodiscard]] std::span<const StageEvidence> evidence() const { return evidence_; }
  /// Stages that have not ended take the best prior so far.
  [[nodiscard]] FittedStages completed() const;

 private:
  void begin_stage();
  void end_stage();

  std::shared_ptr<const StagePlan> plan_;
  std::size_t most_iterations_;  ///< Of all the stages, or zero for the usual number at each.
  std::vector<StageEvidence> evidence_;
  StageFilter filter_;
  Lbfgs optimiser_;
  std::vector<double> gradient_;
  std::size_t stage_ = 0;
  std::size_t finished_iterations_ = 0;
  double finished_loss_ = 0;
  StopReason stop_ = StopReason::converged;
};

}  // namespace ifc
