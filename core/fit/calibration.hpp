#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/training_set.hpp"

namespace ifc {

/// A model's errors on some runs of one level, each predicted without that run. There may be none.
struct LeftOutErrors {
  Matrix<double> errors;               ///< (runs, components)
  std::vector<double> variances = {};  ///< What the model expected each error's square to be.
};

/// Whether the runs that were left out still had a say in the model, as in choosing its prior.
enum class LeftOut { wholly, after_choosing };

struct Calibration {
  /// For each level, the factor on the model's variance.
  std::vector<double> gains;
  /// How the errors are spread over the components. Its trace is 1, unless nothing varies.
  Matrix<double> covariance;
};

/// The one step that holds a model's variance to its errors, for levels from coarse to fine.
/// docs/method.md has the formulas.
Calibration calibrate(std::span<const LeftOutErrors> levels, LeftOut left_out,
                      const TrainingSet& data);

}  // namespace ifc
