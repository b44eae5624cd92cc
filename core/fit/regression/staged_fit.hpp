#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "fit/regression/stage_filter.hpp"
#include "ifc/train.hpp"
#include "numerics/lbfgs.hpp"
#include "posterior/staged/staged_member.hpp"

namespace ifc {

/// What a regression in stages has learned. Its curve has no fitted orders yet.
struct FittedStages {
  StagedParts parts;
  std::vector<StagePrior> priors = {};
  /// The last stage that ignores all coarser ones. Their errors do not reach the finest level.
  std::size_t first_stage = 0;
  /// At the plan's held-out runs, scaled so that their squared norm is the mean square error to
  /// expect at the finest level: the sum of each stage's, times the optimism.
  Matrix<double> errors = {};
};

enum class KernelForm { rbf, product, ridge };

/// The plan's first guess, in that form.
InputKernel kernel_of_form(const StagePlan& plan, KernelForm form);

/// Whether a stage has runs enough to choose a kernel of that form by itself.
bool supports(const StagePlan& plan, std::size_t stage, KernelForm form);

/// Fits one kernel regression: for each stage in turn, L-BFGS on the evidence for its prior, then
/// the exact posterior under that prior, within the plan's trial budget. A stage is also fitted as
/// if there were no coarser one, and keeps whichever way predicts its held-out runs better.
class StagedFit {
 public:
  /// The plan and the scores, (runs, components), must outlive it. They should be centred.
  StagedFit(const StagePlan& plan, ConstView scores, KernelForm form, const TrainOptions& options);

  /// One iteration, without heap allocation. Returns false once every stage has ended.
  bool step();

  [[nodiscard]] bool ended() const { return stage_ == stages_.size(); }
  [[nodiscard]] StopReason stop_reason() const { return ended() ? stop_ : StopReason::running; }
  [[nodiscard]] Progress progress() const;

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
  [[nodiscard]] double optimism_from(std::size_t stage) const;

  const StagePlan* plan_;
  std::size_t max_iterations_;  ///< Of all the stages, or zero for the usual number at each.
  std::vector<StagePrior> priors_;
  std::vector<Stage> stages_;
  StageFilter filter_;
  Lbfgs optimiser_;
  std::vector<double> gradient_, learned_;
  std::size_t stage_ = 0;
  std::size_t finished_iterations_ = 0;
  double finished_loss_ = 0;
  double stage_loss_ = 0;
  StopReason stop_ = StopReason::converged;
};

/// The posterior under a fit's priors, within a budget.
StagedParts condition(const StagePlan& plan, StagePlan::Budget budget, ConstView scores,
                      std::span<const StagePrior> priors, const Ingredients& ingredients);

}  // namespace ifc
