#pragma once

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace ifc::testing {

struct GradientOptions {
  /// The largest relative error that passes.
  double tolerance = 1e-6;
  double step = 1e-4;
  /// Checks every stride-th entry from the first.
  std::size_t stride = 1;
  std::size_t first = 0;
};

struct GradientMismatch {
  std::size_t entry = 0;
  double analytic = 0;
  double numeric = 0;
  /// Relative to the entry, or to a thousandth of the largest entry if that is more.
  double error = 0;
};

/// Compares with fourth-order central differences. `loss(parameters, gradient)` returns the loss
/// and fills `gradient`, which it is given zeroed.
template <class Loss>
GradientMismatch worst_gradient_entry(Loss&& loss, std::span<const double> at,
                                      const GradientOptions& options = {}) {
  std::vector<double> point(at.begin(), at.end());
  std::vector<double> gradient(at.size());
  std::vector<double> unused(at.size());
  loss(std::span<const double>(point), std::span<double>(gradient));
  double floor = 1e-300;
  for (const double entry : gradient) floor = std::max(floor, 1e-3 * std::abs(entry));

  GradientMismatch worst;
  for (std::size_t i = options.first; i < at.size(); i += options.stride) {
    const auto moved = [&](double steps) {
      point[i] = at[i] + steps * options.step;
      std::fill(unused.begin(), unused.end(), 0.0);
      return loss(std::span<const double>(point), std::span<double>(unused));
    };
    const double numeric =
        (8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * options.step);
    point[i] = at[i];
    const double error = std::abs(numeric - gradient[i]) / std::max(std::abs(numeric), floor);
    if (std::isnan(error)) return {i, gradient[i], numeric, error};
    if (error > worst.error) worst = {i, gradient[i], numeric, error};
  }
  return worst;
}

template <class Loss>
void check_gradient(Loss&& loss, std::span<const double> at, const GradientOptions& options = {}) {
  const GradientMismatch worst = worst_gradient_entry(loss, at, options);
  INFO("entry " << worst.entry << " of " << at.size() << " is " << worst.analytic
                << ", but finite differences give " << worst.numeric);
  CHECK(worst.error <= options.tolerance);
}

}  // namespace ifc::testing
