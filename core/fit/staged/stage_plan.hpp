#pragma once

#include <cstddef>
#include <vector>

#include "fit/training_set.hpp"
#include "ifc/limits.hpp"
#include "ifc/train.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/input_kernel.hpp"

namespace ifc {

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
    std::vector<std::size_t> order;
    /// The runs that choose its prior.
    std::vector<std::size_t> sample;
    /// Groups of the sample, by place in it, that are left out in turn. In a sweep each is a whole
    /// value of an input, since a new query shares no value with the runs.
    std::vector<std::vector<std::size_t>> folds = {};
    /// For each input, the largest log rate of a kernel that starts here: its runs and the finer
    /// ones cannot show a length that is short beside the widest gap between their values.
    std::vector<double> most_log_rates = {};
  };

  /// `scores` tell a run that was repeated from one that differs.
  StagePlan(const TrainingSet& data, ConstView scores, const TrainOptions& options);

  /// The runs that stage t's features may be centred on, its own and finer ones, and how many of
  /// them may be chosen.
  [[nodiscard]] std::vector<std::size_t> candidates(std::size_t t, Budget budget) const;
  [[nodiscard]] std::size_t most_features(std::size_t t, Budget budget) const;
  /// Whether a budget leaves out any run or centre.
  [[nodiscard]] bool exceeds(Budget budget) const;

  std::vector<Stage> stages;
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
