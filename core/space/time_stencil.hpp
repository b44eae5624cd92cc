#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace ifc {

/// The weights, on some neighbouring knots, of the polynomial through them.
struct TimeStencil {
  static constexpr std::size_t kMaxKnots = 6;

  std::size_t first = 0, count = 1;
  std::array<double, kMaxKnots> weights{1};
};

/// The knots must rise. It takes the two round the time, and then the nearest others: at most
/// `most` in all, and fewer where uneven steps would magnify the values' errors.
TimeStencil time_stencil(std::span<const double> knots, double time,
                         std::size_t most = TimeStencil::kMaxKnots);

/// The knot that starts the interval of a time, or the nearest interval. There must be two.
std::size_t interval_of(std::span<const double> knots, double time);

}  // namespace ifc
