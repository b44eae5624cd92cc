#include <catch2/catch.hpp>
#include <cmath>

#include "fit/series/clock_registration.hpp"
#include "support/gradient_check.hpp"

namespace ifc {

TEST_CASE("The gradient of two runs' mismatch in their clocks matches finite differences") {
  constexpr std::size_t kShares = 400, kKnots = Clock::kKnots.size();
  const Matrix<double> weights = ClockRegistration::knot_weights(kShares);
  // Two circles have the same spread at any phase, so the gain between them is fixed. The first
  // lies well within the second, and starts elsewhere.
  std::array curves{Curve{{kShares, 2}, 100, 299}, Curve{{kShares, 2}, 0, kShares - 1}};
  for (std::size_t j = 0; j < 2 * kShares; ++j) {
    const double angle = 4 * std::numbers::pi * static_cast<double>(j % kShares) / kShares;
    const std::size_t run = j / kShares;
    curves[run].values(j % kShares, 0) = std::cos(angle + 0.3 * static_cast<double>(run));
    curves[run].values(j % kShares, 1) = std::sin(angle + 0.3 * static_cast<double>(run));
  }
  const auto mismatch = [&](std::span<const double> shifts, std::span<double> gradient) {
    Matrix<double> phases(2, kShares);
    for (std::size_t j = 0; j < 2 * kShares; ++j) {
      phases.data()[j] =
          static_cast<double>(j % kShares) / (kShares - 1) +
          kernels::dot(weights.row(j % kShares), shifts.subspan(j / kShares * kKnots, kKnots));
    }
    const auto [square, terms] =
        ClockRegistration::compare(curves[0], phases.row(0), curves[1], phases.row(1), weights);
    for (std::size_t k = 0; k < 2 * kKnots; ++k) gradient[k] = -2 * terms(k, 2 * kKnots);
    return square * 200 / kShares;
  };
  std::vector<double> shifts(2 * kKnots, 0.0);
  std::fill_n(shifts.begin(), kKnots, 0.0012);
  testing::check_gradient(mismatch, shifts, {.tolerance = 1e-2, .step = 1e-5});
}

}  // namespace ifc
