#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "numerics/lbfgs.hpp"
#include "train/staged/stage_posterior.hpp"

namespace ifc {

/// Fits the kernel features: for each stage in turn, L-BFGS on the evidence for its prior, then the
/// exact posterior under that prior.
class StagedFit {
 public:
  /// `data` must outlive it.
  StagedFit(const TrainingSet& data, const TrainOptions& options);

  /// One iteration, without heap allocation. Returns false once every stage has ended.
  bool step();
  /// Ends the remaining stages with the best prior so far.
  void hurry();

  [[nodiscard]] bool ended() const { return stage_ == evidence_.size(); }
  [[nodiscard]] bool reached_limit() const { return reached_limit_; }
  [[nodiscard]] Progress progress() const;

  [[nodiscard]] const StagePlan& plan() const { return *plan_; }
  /// These two need every stage to have ended.
  [[nodiscard]] std::span<const StageEvidence> evidence() const { return evidence_; }
  [[nodiscard]] StageFunctions functions() const { return posterior_.functions(); }

 private:
  void begin_stage();
  void end_stage();

  std::shared_ptr<const StagePlan> plan_;
  std::size_t stage_iterations_;
  std::vector<StageEvidence> evidence_;
  StagePosterior posterior_;
  Lbfgs optimiser_;
  std::vector<double> gradient_;
  std::size_t stage_ = 0;
  std::size_t iterations_ = 0;
  double finished_loss_ = 0;
  bool reached_limit_ = false;
};

}  // namespace ifc
