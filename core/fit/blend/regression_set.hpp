#pragma once

#include <span>
#include <vector>

#include "fit/blend/targets.hpp"
#include "fit/staged/staged_fit.hpp"

namespace ifc {

struct Regression {
  Target target;
  KernelForm form;
  /// Its functions give the target itself, with the centre added back.
  FittedStages fit = {};
};

/// Every target of some parts, fitted with each form of kernel, side by side on threads. The first
/// regression is that of the field with the bell kernel.
class RegressionSet {
 public:
  RegressionSet(std::span<const TrainingSet> parts, const TrainOptions& options);
  RegressionSet(const RegressionSet&) = delete;
  RegressionSet& operator=(const RegressionSet&) = delete;

  /// Sets up the fits, which are the bulk of its memory. step() does so if it must.
  void begin();
  /// One iteration of each, without heap allocation once begun. Returns false once all have ended.
  bool step();
  /// Frees the fits of a set that has ended, and keeps what they learned.
  void finish();

  [[nodiscard]] const Targets& targets() const { return targets_; }
  [[nodiscard]] const StagePlan& plan() const { return plan_; }
  [[nodiscard]] Progress progress() const { return progress_; }
  [[nodiscard]] StopReason stop_reason() const { return stop_; }

  /// These need a set that has ended but is not finished: its first fit, and the least mean square
  /// error of the field that leaving runs out suggests for any way of fitting it.
  [[nodiscard]] const StagedFit& first() const { return fits_.front(); }
  [[nodiscard]] double least_left_out_square() const;

  /// Fits that have not ended take the best priors so far.
  [[nodiscard]] std::vector<Regression> completed() const;
  /// Gives one of those every run, where the trial budget left some out.
  void condition_on_all_runs(Regression& regression) const;

 private:
  [[nodiscard]] std::vector<StagedFit> make_fits() const;
  void add_centre(Regression& regression) const;

  TrainOptions options_;
  Targets targets_;
  StagePlan plan_;
  std::vector<Regression> regressions_;
  std::vector<StagedFit> fits_;
  bool finished_ = false;
  Progress progress_;
  StopReason stop_ = StopReason::running;
};

}  // namespace ifc
