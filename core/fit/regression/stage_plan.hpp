#pragma once

#include <cstddef>
#include <vector>

#include "fit/training_set.hpp"
#include "ifc/limits.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/input_kernel.hpp"

namespace ifc {

/// What a design can show of one input.
struct InputLimits {
  double max_log_rate = 0;  ///< No length that is short beside the widest gap between its values.
  bool has_two_values = false;  ///< They show no curvature.
  bool is_word = false;         ///< Of a category: no query lies between those two.
  bool is_idle = false;         ///< A word that all the runs have, or none.
};

/// How the default model divides a training set into stages, which it fits from coarse to fine.
struct StagePlan {
  /// How much a posterior takes in: the runs of each stage, and the kernel features of all stages
  /// together, give or take each stage's minimum.
  struct Budget {
    std::size_t runs;
    std::size_t features;
  };
  /// For the fits that choose the priors, and for the model.
  static constexpr Budget kTrial{600, 512};
  static constexpr Budget kWhole{limits::kRuns, 1024};

  struct Stage {
    RunRange runs;
    /// Its runs, shuffled: any leading part is a fair sample.
    Runs order;
    /// The runs that choose its prior.
    Runs sample;
    /// Groups of the sample, by place in it, that are left out in turn. In a sweep each is a whole
    /// value of an input, since a new query shares no value with the runs.
    std::vector<Runs> folds = {};
    /// For a kernel that starts here, from its runs and the finer ones.
    std::vector<InputLimits> limits = {};
    /// The runs that its features may be centred on: its own and finer ones, each input once, so
    /// that any leading part is a fair sample.
    Runs candidates = {};
    /// The places in its sample of the runs whose inputs the stage before has no run at.
    Runs unpaired = {};
    RunRange held_out = {};  ///< Its rows among the plan's held-out runs.
  };

  /// `scores` tell a run that was repeated from one that differs.
  StagePlan(const TrainingSet& data, ConstView scores, bool fast);

  /// Those of stage t's candidates that a budget allows, in order, and how many may be chosen.
  [[nodiscard]] Runs candidates(std::size_t t, Budget budget) const;
  [[nodiscard]] std::size_t max_features(std::size_t t, Budget budget) const;
  /// Whether a budget leaves out any run or centre.
  [[nodiscard]] bool exceeds(Budget budget) const;

  std::vector<Stage> stages;
  /// The runs of every stage's folds in turn. A regression has an error for each.
  Runs held_out;
  /// Without its orders yet.
  FidelityCurve curve;
  /// Every run's inputs, as the stages take them.
  Matrix<double> x;
  /// A first guess, from the design alone.
  InputKernel kernel;
  /// Gives x . x' about unit size.
  double linear_scale = 1;
};

}  // namespace ifc
