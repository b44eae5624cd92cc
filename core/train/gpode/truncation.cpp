#include "train/gpode/truncation.hpp"

#include <algorithm>
#include <utility>

#include "kernels/kernels.hpp"
#include "numerics/symmetric_eigen.hpp"
#include "train/tune.hpp"

namespace ifc {

Truncation truncate(const TrainingSet& data, std::span<const Matrix<double>> steps,
                    double error_square, StageFunctions& functions) {
  // A sum over the stages, so that the tolerance bounds what any one of them loses.
  Matrix<double> moments(data.components, data.components);
  Matrix<double> field(steps.front().rows(), data.components);
  for (const Matrix<double>& step : steps) {
    kernels::axpy(1, step.values(), field.values());
    kernels::multiply(
        field, field, moments,
        {.transpose_a = true, .alpha = 1 / static_cast<double>(field.rows()), .beta = 1});
  }
  const SymmetricEigen directions = symmetric_eigen(moments);
  const double tolerance = std::clamp(TUNE("TRUNC", 0.01) * error_square, 1e-12, 1e-5);
  std::size_t kept = data.components;
  double dropped = 0;
  while (kept > 1 && dropped + directions.values[kept - 1] <= tolerance) {
    dropped += std::max(directions.values[--kept], 0.0);
  }

  const ConstView rotation = directions.vectors.view().row_range(0, kept);
  for (Matrix<double>& weights : functions.steps) {
    Matrix<double> rotated(weights.rows(), kept);
    kernels::multiply(weights, rotation, rotated, {.transpose_b = true});
    weights = std::move(rotated);
  }
  Truncation result{Matrix<float>(kept, data.outputs), dropped / static_cast<double>(steps.size())};
  kernels::multiply(Matrix<float>(rotation), data.basis_view(), result.basis);
  return result;
}

}  // namespace ifc
