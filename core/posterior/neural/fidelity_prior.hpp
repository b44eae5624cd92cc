#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/cholesky.hpp"

namespace ifc {

/// kappa(m, m') = bell e^(-r^2 / 2) + smooth (1 + r) e^-r + rough e^-gap, where gap = |m - m'| and
/// r = gap / length: a squared exponential, a Matern-3/2 and an exponential.
struct FidelityKernel {
  double length = 1;
  double bell = 0;
  double smooth = 0;
  double rough = 0;

  struct Terms {
    double bell, smooth, rough;
  };
  [[nodiscard]] Terms terms(double gap) const;
  double operator()(double a, double b) const;
};

/// The prior of the bases over m, seen from T anchor fidelities.
/// With Kappa = L L^T there, an entry of the basis has mean w(m) . z given its values L z at the
/// anchors, where w(m) = L^-1 kappa(anchors, m), and variance kappa(m, m) - |w(m)|^2.
class FidelityPrior {
 public:
  /// The share added to Kappa's diagonal, since close anchors make it nearly singular.
  static constexpr double kJitter = 1e-9;

  explicit FidelityPrior(std::size_t anchors);

  /// False unless the arguments are finite.
  [[nodiscard]] bool set(std::span<const double> anchors, const FidelityKernel& kernel);

  /// Column i of w, (T, m.size()), becomes w(m[i]).
  void weights(std::span<const double> m, View w) const;

  [[nodiscard]] std::span<const double> anchors() const { return anchors_; }
  [[nodiscard]] const FidelityKernel& kernel() const { return kernel_; }
  [[nodiscard]] const Cholesky& factor() const { return factor_; }

 private:
  std::vector<double> anchors_;
  FidelityKernel kernel_;
  Matrix<double> covariance_;
  Cholesky factor_;
};

}  // namespace ifc
