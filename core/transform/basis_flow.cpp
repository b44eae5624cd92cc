#include "transform/basis_flow.hpp"

#include <algorithm>

namespace ifc {

BasisFlow::BasisFlow(std::size_t max_knots, std::size_t recorded_steps)
    : ode_(kGamma, max_knots, recorded_steps), m_(max_knots), values_(max_knots) {}

FlowQuery BasisFlow::query(std::size_t count, std::size_t steps) const {
  return {{m_.data(), count, 0}, m_, steps};
}

void BasisFlow::carry(std::span<const double> gamma, double m, std::size_t steps,
                      std::span<double> values) {
  std::fill_n(m_.begin(), values.size(), m);
  ode_.integrate(gamma, query(values.size(), steps), {values.data(), values.size(), 1});
}

std::span<double> BasisFlow::carry_knots(std::span<const double> gamma, double m,
                                         const Knots& knots) {
  const std::span<double> values = std::span(values_).first(knots.count);
  for (std::size_t i = 0; i < knots.count; ++i) {
    values[i] = (static_cast<double>(i) - 1) * knots.gap() - knots.reach;
  }
  carry(gamma, m, knots.steps, values);
  return values;
}

void BasisFlow::tabulate(std::span<const double> gamma, double m, const Knots& knots,
                         std::span<float> cubics) {
  const std::span<const double> values = carry_knots(gamma, m, knots);
  for (std::size_t i = 0; i < knots.intervals(); ++i) {
    for (std::size_t power = 0; power < 4; ++power) {
      double sum = 0;
      for (std::size_t j = 0; j < 4; ++j) sum += kCubicFromValues[power][j] * values[i + j];
      cubics[4 * i + power] = static_cast<float>(sum);
    }
  }
}

}  // namespace ifc
