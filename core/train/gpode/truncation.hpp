#pragma once

#include <span>

#include "model/gpode/gpode.hpp"
#include "train/training_set.hpp"

namespace ifc {

struct Truncation {
  Matrix<float> basis;
  /// The mean square of what the basis leaves out of a standardised field.
  double dropped_square = 0;
};

/// Keeps the principal directions of the predicted fields until the rest is small beside the
/// model's own error, and rotates the weights onto them. `steps` are from steps_on_design().
Truncation truncate(const TrainingSet& data, std::span<const Matrix<double>> steps,
                    double error_square, StageFunctions& functions);

}  // namespace ifc
