#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fit/regression/staged_fit.hpp"

namespace ifc {

/// What a regression predicts. A run's scores are  z = origin + size shape.
enum class Target : std::size_t { field, log_size, shape };

struct Regression {
  Target target;
  KernelForm form;
  /// Its functions give the target itself, with the centre added back.
  FittedStages fit = {};
};

/// The targets of some parts, side by side, and their regressions. Those are fitted in rounds, and
/// the fits of a round run side by side on threads. The first is that of the field by an RBF
/// kernel.
class RegressionSet {
 public:
  /// The plan must outlive it.
  RegressionSet(std::span<const TrainingSet> parts, const StagePlan& plan,
                const TrainOptions& options);

  /// Sets up the fit of each target by each form that the runs support. `iterations` may be 0.
  void begin_round(std::span<const KernelForm> forms, std::size_t iterations);
  /// One iteration of each, without heap allocation. Returns false once all have ended.
  bool step();
  /// Adds what they have learned to `regressions`, and frees them.
  void end_round();
  /// Of the round in progress.
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] StopReason stop_reason() const;

  /// Gives a regression every run, where the trial budget left some out.
  void condition_on_all_runs(Regression& regression) const;

  [[nodiscard]] const StagePlan& plan() const { return *plan_; }
  /// Centred, (runs, columns). Empty for a target that needs no regression: sizes that hardly vary
  /// or reach zero, or a shape that is constant.
  [[nodiscard]] const Matrix<double>& values(Target target) const {
    return targets_->values[index(target)];
  }
  [[nodiscard]] const std::vector<double>& centre(Target target) const {
    return targets_->centres[index(target)];
  }

  std::vector<Regression> regressions;
  /// The scores of a zero field.
  std::vector<double> origin;
  /// |z - origin| over `typical_size`, which is its RMS. Empty if the sizes are not fitted.
  std::vector<double> sizes;
  double typical_size = 0;

 private:
  struct Targets {
    std::array<Matrix<double>, 3> values;
    std::array<std::vector<double>, 3> centres;
  };

  static std::size_t index(Target target) { return static_cast<std::size_t>(target); }
  void find_sizes(std::span<const TrainingSet> parts, Matrix<double> scores, Targets& targets);
  void add_centre(Regression& regression) const;

  const StagePlan* plan_;
  TrainOptions options_;
  std::shared_ptr<const Targets> targets_;  ///< The fits refer to them, in a copy too.
  std::vector<Regression> round_;
  std::vector<std::optional<StagedFit>> fits_;
};

}  // namespace ifc
