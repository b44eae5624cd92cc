#include "fit/paper/trainable_basis_flow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ifc {

TrainableBasisFlow::TrainableBasisFlow()
    : BasisFlow(Knots::kMost, kMostSteps),
      adjoint_(kGamma, Knots::kMost),
      scratch_(Knots::kMost),
      m_gradient_(Knots::kMost) {}

double TrainableBasisFlow::backward(std::span<const double> gamma, double m, const Knots& knots,
                                    std::span<const double> cubics_gradient,
                                    std::span<double> gamma_gradient) {
  std::fill(scratch_.begin(), scratch_.end(), 0.0);
  std::fill(m_gradient_.begin(), m_gradient_.end(), 0.0);
  for (std::size_t i = 0; i < knots.intervals(); ++i) {
    for (std::size_t power = 0; power < 4; ++power) {
      for (std::size_t j = 0; j < 4; ++j) {
        scratch_[i + j] += kCubicFromValues[power][j] * cubics_gradient[4 * i + power];
      }
    }
  }
  // One record serves every fidelity, so this one's is replayed.
  carry_knots(gamma, m, knots);
  adjoint_.backward(ode_, gamma, query(knots.count, knots.steps), {scratch_.data(), knots.count, 1},
                    {gamma_gradient, m_gradient_});
  return std::accumulate(m_gradient_.begin(), m_gradient_.end(), 0.0);
}

double TrainableBasisFlow::table_error(std::span<const double> gamma, double m,
                                       const Knots& knots) {
  const std::span<double> middles = std::span(scratch_).first(knots.intervals());
  for (std::size_t i = 0; i < middles.size(); ++i) {
    middles[i] = (static_cast<double>(i) + 0.5) * knots.gap() - knots.reach;
  }
  carry(gamma, m, knots.steps, middles);
  const std::span<const double> v = carry_knots(gamma, m, knots);
  double error = 0;
  for (std::size_t i = 0; i < middles.size(); ++i) {
    const double cubic = (9 * (v[i + 1] + v[i + 2]) - v[i] - v[i + 3]) / 16;
    error = std::max(error, std::abs(cubic - middles[i]));
  }
  return error;
}

double TrainableBasisFlow::step_error(std::span<const double> gamma, double m, const Knots& knots) {
  const std::span<const double> coarse = carry_knots(gamma, m, knots);
  std::copy(coarse.begin(), coarse.end(), scratch_.begin());
  const std::span<const double> fine =
      carry_knots(gamma, m, {knots.reach, knots.count, 2 * knots.steps});
  double error = 0;
  for (std::size_t i = 0; i < fine.size(); ++i) {
    error = std::max(error, std::abs(fine[i] - scratch_[i]));
  }
  return error;
}

Knots TrainableBasisFlow::refined(std::span<const double> gamma, double m, Knots knots,
                                  double tolerance) {
  while (2 * knots.steps <= kMostSteps && step_error(gamma, m, knots) > tolerance) knots.steps *= 2;
  while (2 * knots.count <= Knots::kMost && table_error(gamma, m, knots) > tolerance) {
    knots.count *= 2;
  }
  return knots;
}

}  // namespace ifc
