#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/cholesky.hpp"
#include "numerics/matrix.hpp"
#include "numerics/objective.hpp"

namespace ifc::baselines {

/// k(a, b) = exp(-sum_j rate_j (a_j - b_j)^2), with a nugget on the training points.
struct SquaredExponential {
  /// The logarithms of the rates, and last that of the nugget. Where there are more inputs than
  /// rates, the last rate serves all the rest.
  std::vector<double> logs;

  /// Long length scales and a small nugget, for standardised inputs.
  static SquaredExponential smooth(std::size_t rates);

  [[nodiscard]] Matrix<> between(ConstView a, ConstView b) const;
  [[nodiscard]] Matrix<> covariance(ConstView x) const;

  /// Climbs from the present values to the maximum likelihood of outputs whose Gram matrix is
  /// given. Their common variance is profiled out.
  void fit(ConstView x, ConstView gram, std::size_t iterations = 200);
};

/// Minus the log-likelihood that SquaredExponential::fit() maximises, per output. Its parameters
/// are free; a tanh keeps the logarithms within their bounds.
class KernelEvidence : public Objective {
 public:
  KernelEvidence(ConstView x, ConstView gram);

  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  static std::vector<double> parameters_of(const SquaredExponential& kernel);
  static SquaredExponential kernel_of(std::span<const double> parameters);

 private:
  ConstView x_;
  Matrix<> gram_;
  Matrix<> inverse_;
  Cholesky cholesky_;
};

/// The posterior mean of independent outputs that share one kernel.
class GaussianProcess {
 public:
  /// With zero prior mean, and a kernel that is given.
  GaussianProcess(ConstView x, ConstView y, SquaredExponential kernel);
  /// About the mean of y, with the kernel of maximum likelihood.
  static GaussianProcess fit(ConstView x, Matrix<> y);

  [[nodiscard]] Matrix<> predict(ConstView x) const;

 private:
  Matrix<> x_;
  SquaredExponential kernel_;
  Matrix<> weights_;
  std::vector<double> mean_;
};

}  // namespace ifc::baselines
