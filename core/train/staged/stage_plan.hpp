#pragma once

#include <cstddef>
#include <vector>

#include "ifc/train.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/input_kernel.hpp"
#include "train/training_set.hpp"

namespace ifc {

/// How the default model divides a training set into stages, which it fits from coarse to fine.
struct StagePlan {
  /// The most kernel features of all stages together, give or take each stage's minimum.
  static constexpr std::size_t kFeatureBudget = 1024;

  struct Stage {
    RunRange runs;
    /// The runs that choose its prior.
    std::vector<std::size_t> sample;
    std::size_t most_features = 0;
  };

  StagePlan(const TrainingSet& data, const TrainOptions& options);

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
