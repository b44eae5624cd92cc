#pragma once

#include <cstddef>
#include <span>

// With unit knot spacing and M = y'' / 6, the spline at i + t is
//   y[i] + t (y[i+1] - y[i]) + ((1-t)^3 - (1-t)) M[i] + (t^3 - t) M[i+1],
//   M[i-1] + 4 M[i] + M[i+1] = D[i] = y[i-1] - 2 y[i] + y[i+1].
// Not-a-knot ends make M linear over the first two intervals, so M[1] = D[1] / 6.

namespace ifc {

/// An array seen as (outer, knots, inner), for splines along the middle axis.
struct SplineAxis {
  std::size_t outer = 1;
  std::size_t knots = 1;
  std::size_t inner = 1;

  SplineAxis(std::span<const std::size_t> shape, std::size_t axis) : knots(shape[axis]) {
    for (std::size_t k = 0; k < axis; ++k) outer *= shape[k];
    for (std::size_t k = axis + 1; k < shape.size(); ++k) inner *= shape[k];
  }

  [[nodiscard]] std::size_t size() const { return outer * knots * inner; }
  /// From a knot to the next. A lone knot is its own neighbour.
  [[nodiscard]] std::size_t next() const { return knots == 1 ? 0 : inner; }

  /// Fills m with M.
  void solve(const double* y, double* m) const;
};

}  // namespace ifc
