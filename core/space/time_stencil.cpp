#include "space/time_stencil.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {
namespace {

/// Lagrange's. Returns the sum of their sizes.
double set_weights(std::span<const double> knots, double time, TimeStencil& stencil) {
  const double* own = &knots[stencil.first];
  const double unit = 1 / (own[stencil.count - 1] - own[0]);
  double sum = 0;
  for (std::size_t i = 0; i < stencil.count; ++i) {
    double above = 1, below = 1;
    for (std::size_t j = 0; j < stencil.count; ++j) {
      above *= j == i ? 1 : unit * (time - own[j]);
      below *= j == i ? 1 : unit * (own[i] - own[j]);
    }
    sum += std::abs(stencil.weights[i] = above / below);
  }
  return sum;
}

}  // namespace

std::size_t interval_of(std::span<const double> knots, double time) {
  return static_cast<std::size_t>(std::upper_bound(knots.begin() + 1, knots.end() - 1, time) -
                                  knots.begin() - 1);
}

TimeStencil time_stencil(std::span<const double> knots, double time, std::size_t most) {
  // Even steps reach 2.2 with five knots to one side, and 3 with six.
  constexpr double kMaxGain = 2.5;
  if (knots.size() == 1) return {};
  TimeStencil stencil{interval_of(knots, time), 2};
  // One choice serves the whole interval, so the result is continuous.
  const double middle = (knots[stencil.first] + knots[stencil.first + 1]) / 2;
  while (stencil.count < std::min(most, knots.size())) {
    const std::size_t end = stencil.first + stencil.count;
    const bool goes_back =
        stencil.first > 0 &&
        (end == knots.size() || middle - knots[stencil.first - 1] < 0.999 * (knots[end] - middle));
    TimeStencil wider{stencil.first - (goes_back ? 1 : 0), stencil.count + 1};
    if (!(set_weights(knots, middle, wider) < kMaxGain)) break;
    stencil = wider;
  }
  set_weights(knots, time, stencil);
  return stencil;
}

}  // namespace ifc
