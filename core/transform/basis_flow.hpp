#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/kernels.hpp"
#include "numerics/neural_ode.hpp"

namespace ifc {

/// gamma(b, m), the rate at which every entry of IFC-ODE2's basis moves.
inline constexpr Mlp kGamma{.inputs = 2, .width = 40, .outputs = 1};

/// Equally spaced values of nu: they span [-reach, reach], with one more beyond each end.
struct Knots {
  static constexpr std::size_t kMost = 256;

  double reach = 1;
  std::size_t count = 32;
  std::size_t steps = 1;  ///< Of the Runge-Kutta method, from 0 to m.

  bool operator==(const Knots&) const = default;
  [[nodiscard]] std::size_t intervals() const { return count - 3; }
  [[nodiscard]] double gap() const { return 2 * reach / static_cast<double>(intervals()); }
  [[nodiscard]] kernels::CubicTable table(std::span<const float> cubics) const {
    return {cubics.data(), intervals(), static_cast<float>(-reach), static_cast<float>(1 / gap())};
  }
};

/// Row p gives the coefficient of t^p in the cubic through values at t = -1, 0, 1 and 2.
inline constexpr std::array<std::array<double, 4>, 4> kCubicFromValues{
    {{0, 1, 0, 0},
     {-1.0 / 3, -0.5, 1, -1.0 / 6},
     {0.5, -1, 0.5, 0},
     {-1.0 / 6, 0.5, -0.5, 1.0 / 6}}};

/// All entries of the basis follow one scalar ODE, so B(m) = Phi_m(nu) for one smooth function.
/// This integrates a few knots in place of every entry, and tabulates Phi_m.
class BasisFlow {
 public:
  explicit BasisFlow(std::size_t max_knots, std::size_t recorded_steps = 0);

  /// Replaces each of at most `max_knots` values by Phi_m of it.
  void carry(std::span<const double> gamma, double m, std::size_t steps, std::span<double> values);

  /// Fills four coefficients for each interval.
  void tabulate(std::span<const double> gamma, double m, const Knots& knots,
                std::span<float> cubics);

 protected:
  [[nodiscard]] FlowQuery query(std::size_t count, std::size_t steps) const;
  std::span<double> carry_knots(std::span<const double> gamma, double m, const Knots& knots);

  NeuralOde ode_;

 private:
  std::vector<double> m_;
  std::vector<double> values_;
};

}  // namespace ifc
