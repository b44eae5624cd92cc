#include "space/spline_axis.hpp"

#include <algorithm>
#include <array>

namespace ifc {
namespace {

/// The reciprocal pivots of the (1, 4, 1) system, which reach their limit within rounding.
constexpr auto kSplinePivots = [] {
  std::array<double, 20> pivots{};
  for (std::size_t i = 2; i < pivots.size(); ++i) pivots[i] = 1 / (4 - pivots[i - 1]);
  return pivots;
}();

/// `count` splines side by side, with `step` between the knots of one and `gap` between splines.
struct SplineBundle {
  std::size_t knots = 0;
  std::size_t step = 0;
  std::size_t count = 0;
  std::size_t gap = 0;
};

void solve_bundle(const SplineBundle& bundle, const double* y, double* m) {
  const std::size_t n = bundle.knots;
  const std::size_t s = bundle.step;
  const auto set_knot = [&](std::size_t knot, auto value) {
    for (std::size_t j = 0; j < bundle.count; ++j) {
      const std::size_t at = knot * s + j * bundle.gap;
      m[at] = value(at);
    }
  };
  const auto bend = [&](std::size_t at) { return y[at - s] - 2 * y[at] + y[at + s]; };
  const auto pivot = [](std::size_t i) {
    return kSplinePivots[std::min(i, kSplinePivots.size() - 1)];
  };
  if (n < 3) {
    for (std::size_t i = 0; i < n; ++i) set_knot(i, [](std::size_t) { return 0.0; });
    return;
  }
  for (const std::size_t i : {std::size_t{1}, n - 2}) {
    set_knot(i, [&](std::size_t at) { return bend(at) / 6; });
  }
  for (std::size_t i = 2; i + 2 < n; ++i) {
    set_knot(i, [&, p = pivot(i)](std::size_t at) { return (bend(at) - m[at - s]) * p; });
  }
  for (std::size_t i = n - 3; i >= 2; --i) {
    set_knot(i, [&, p = pivot(i)](std::size_t at) { return m[at] - p * m[at + s]; });
  }
  const std::size_t inward = n == 3 ? s : 2 * s;  // Three knots make a parabola.
  set_knot(0, [&](std::size_t at) { return 2 * m[at + s] - m[at + inward]; });
  set_knot(n - 1, [&](std::size_t at) { return 2 * m[at - s] - m[at - inward]; });
}

}  // namespace

void SplineAxis::solve(const double* y, double* m) const {
  // Along the last axis, several lines at once hide the latency of the recurrence.
  const std::size_t lines = inner == 1 ? 8 : 1;
  for (std::size_t line = 0; line < outer; line += lines) {
    const std::size_t at = line * knots * inner;
    solve_bundle(inner == 1 ? SplineBundle{knots, 1, std::min(lines, outer - line), knots}
                            : SplineBundle{knots, inner, inner, 1},
                 y + at, m + at);
  }
}

}  // namespace ifc
