#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "fit/staged/stage_filter.hpp"
#include "numerics/lbfgs.hpp"

namespace ifc {

/// What a regression in stages has learned, before calibration. Its curve has no orders yet.
struct FittedStages {
  StagedParts parts;
  std::vector<StagePrior> priors = {};
  /// For each stage, over the plan's folds.
  std::vector<LeftOutErrors> errors = {};

  /// The last stage that ignores all coarser ones. Their errors do not reach the finest level.
  [[nodiscard]] std::size_t last_start() const;
};

enum class KernelForm { bell, product };

/// The plan's first guess, in that form.
InputKernel kernel_of_form(const StagePlan& plan, KernelForm form);

/// Fits one kernel regression: for each stage in turn, L-BFGS on the evidence for its prior, then
/// the exact posterior under that prior, within the plan's trial budget. A stage is also fitted as
/// if there were no coarser one, and keeps whichever way predicts its runs better.
class StagedFit {
 public:
  /// The plan and the scores, (runs, components), must outlive it. They should be centred.
  StagedFit(const StagePlan& plan, ConstView scores, KernelForm form, const TrainOptions& options);

  /// One iteration, without heap allocation. Returns false once every stage has ended.
  bool step();

  [[nodiscard]] bool ended() const { return stage_ == stages_.size(); }
  [[nodiscard]] StopReason stop_reason() const { return ended() ? stop_ : StopReason::running; }
  [[nodiscard]] Progress progress() const;

  /// These need every stage to have ended. The square is the mean one at the finest stage that
  /// leaving runs out suggests.
  [[nodiscard]] const StageEvidence& coarsest() const { return stages_.front().linked; }
  [[nodiscard]] double left_out_square() const;

  /// Stages that have not ended take the best prior so far.
  [[nodiscard]] FittedStages completed() const;

 private:
  struct Stage {
    StageEvidence linked;
    std::optional<StageEvidence> alone = {};
    bool fresh = false;  ///< Whether `alone` is in use.

    [[nodiscard]] const StageEvidence& current() const { return fresh ? *alone : linked; }
    [[nodiscard]] StageEvidence& current() { return fresh ? *alone : linked; }
  };

  void begin_stage();
  void start_search(std::span<const double> learned);
  void end_search(bool hurried);
  [[nodiscard]] bool fresh_start_may_help() const;
  [[nodiscard]] bool is_better_alone(double loss) const;

  const StagePlan* plan_;
  std::size_t most_iterations_;  ///< Of all the stages, or zero for the usual number at each.
  std::vector<StagePrior> priors_;
  std::vector<Stage> stages_;
  StageFilter filter_;
  Lbfgs optimiser_;
  std::vector<double> gradient_, learned_;
  std::size_t stage_ = 0;
  std::size_t finished_iterations_ = 0;
  double finished_loss_ = 0;
  double linked_loss_ = 0;
  StopReason stop_ = StopReason::converged;
};

/// The posterior under a fit's priors, within the plan's whole budget.
StagedParts given_all_runs(const StagePlan& plan, ConstView scores,
                           std::span<const StagePrior> priors, const Ingredients& ingredients);

}  // namespace ifc
