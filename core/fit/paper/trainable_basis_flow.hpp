#pragma once

#include <span>
#include <vector>

#include "transform/basis_flow.hpp"

namespace ifc {

/// A BasisFlow with the adjoint of its table, and a check of the table's error.
class TrainableBasisFlow : public BasisFlow {
 public:
  static constexpr std::size_t kMostSteps = 8;

  TrainableBasisFlow();

  /// Scatters the gradient in tabulate()'s coefficients into the knots, and from there adds to
  /// `gamma_gradient`. Returns the gradient in m.
  double backward(std::span<const double> gamma, double m, const Knots& knots,
                  std::span<const double> cubics_gradient, std::span<double> gamma_gradient);

  /// Doubles the steps, and then the knots, until Phi_m is within `tolerance` of a finer solve or
  /// they reach their limits.
  [[nodiscard]] Knots refined(std::span<const double> gamma, double m, Knots knots,
                              double tolerance);

 private:
  /// The most that the table is off, in the middle of an interval, from a direct solve.
  double table_error(std::span<const double> gamma, double m, const Knots& knots);
  double step_error(std::span<const double> gamma, double m, const Knots& knots);

  OdeAdjoint adjoint_;
  std::vector<double> scratch_;
  std::vector<double> m_gradient_;
};

}  // namespace ifc
