#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "numerics/matrix.hpp"
#include "posterior/staged/input_kernel.hpp"

namespace ifc {

/// A kernel's two terms between every pair of some runs, and the way back to its parameters.
///
/// Those are a log rate for each input, then a bend for each. A product kernel goes on with each
/// input's log a, then log b, where its factor is (1 + 4 a w w' + b e) / (1 + a / 3 + b) for the
/// warped input w from -1/2 to 1/2. A ridge kernel goes on with its ridges. Only the constructor
/// allocates.
class KernelGram {
 public:
  enum Parameter : std::size_t { kLogRate, kBend, kLogSlope, kLogRbf, kRidges = kLogSlope };

  KernelGram(std::size_t runs, std::size_t inputs);

  [[nodiscard]] static std::size_t parameter_count(const InputKernel& kernel) {
    return 2 * kernel.inputs() + (kernel.is_product() ? 2 * kernel.inputs() : kernel.ridges.size());
  }
  static void set_kernel(std::span<const double> parameters, InputKernel& kernel);

  /// Only their lower triangles. Their diagonals are raised by `jitter` times themselves.
  void form(const InputKernel& kernel, ConstView x, double jitter);
  [[nodiscard]] const Matrix<double>& term(std::size_t k) const { return terms_[k]; }

  /// Of a loss whose slope in sum_k variances[k] term(k) is symmetric: `slope` holds its lower
  /// triangle, with the diagonal halved. It follows form(), and spoils the terms.
  void differentiate(const InputKernel& kernel, ConstView x, const Matrix<double>& slope,
                     std::span<const double> variances, std::span<double> gradient);

 private:
  void differentiate_rbf(const InputKernel& kernel, std::span<double> gradient);
  void differentiate_product(const InputKernel& kernel, std::span<double> gradient);

  Matrix<double> points_, centres_, pulls_;
  Matrix<double> warped_, moves_;  ///< w and gain dw / d bend, (inputs, runs).
  std::array<Matrix<double>, InputKernel::kScales> terms_;
};

}  // namespace ifc
