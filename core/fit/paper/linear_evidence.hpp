#pragma once

#include <cstddef>

#include "numerics/cholesky.hpp"

namespace ifc {

/// Each column of Y is  F a + e,  with standard normal weights a and noise e. With a integrated
/// out its covariance is C = I + F F^T, and the loss is  log det C + tr(Y^T C^-1 Y).
///
/// It factors C when there are fewer runs than features. Otherwise it factors I + F^T F, by
/// Woodbury's identity, at a cost that is linear in the runs.
class LinearEvidence {
 public:
  LinearEvidence(std::size_t runs, std::size_t features, std::size_t columns);

  /// Replaces Y by C^-1 Y, which is half the gradient in Y, and sets the gradient in F. Infinite
  /// if the factorisation fails.
  double evaluate(ConstView f, View y, View f_gradient);

  /// The posterior mean of the weights, (features, columns), in the last evaluation.
  [[nodiscard]] ConstView mean() const { return mean_; }

 private:
  Matrix<double> gram_;
  Cholesky factor_;
  Matrix<double> mean_;
};

}  // namespace ifc
