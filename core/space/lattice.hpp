#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "kernels/kernels.hpp"
#include "space/geometry.hpp"

namespace ifc {

/// Even knots over a box, for cubic B-splines. A spline has a coefficient at each knot, and a layer
/// more all round. Points are floats, (axes, count).
struct Lattice {
  std::size_t axes = 0;
  std::array<std::size_t, 3> intervals = {};
  Position low = {}, high = {1, 1, 1};

  [[nodiscard]] std::size_t knots() const { return count(1); }
  [[nodiscard]] std::size_t coefficients() const { return count(3); }
  [[nodiscard]] double step(std::size_t axis) const {
    return (high[axis] - low[axis]) / static_cast<double>(intervals[axis]);
  }
  /// The same box, with as many intervals along every axis.
  [[nodiscard]] Lattice with_intervals(std::size_t each) const {
    return {axes, {each, each, each}, low, high};
  }
  /// The same box, with no more intervals than that along any.
  [[nodiscard]] Lattice with_at_most(std::size_t most) const {
    Lattice fewer = *this;
    for (std::size_t& count : fewer.intervals) count = std::min(count, most);
    return fewer;
  }
  [[nodiscard]] std::size_t most_intervals() const {
    return *std::max_element(intervals.data(), intervals.data() + axes);
  }

  void write_knots(FloatView points) const;

  /// The coefficients of the not-a-knot spline through values at the knots. `scratch` is for three
  /// times as many doubles.
  void interpolate(const float* values, float* spline, std::span<double> scratch) const;

  /// Adds a share of the second difference along each axis. A sixth turns a spline's coefficients
  /// into its values at the knots. `scratch` is as long.
  void smooth(float share, float* spline, float* scratch) const;

  /// Outside the box, a spline has the value at the nearest point of it.
  void sample(const float* spline, ConstFloatView points, float* values,
              std::size_t slope_axis = kernels::kNoSlope) const {
    sample({spline, 1, 0}, points, {values, 1, 0}, slope_axis);
  }
  /// A row for each of several, which is quicker than one by one.
  void sample(ConstFloatView splines, ConstFloatView points, FloatView values,
              std::size_t slope_axis = kernels::kNoSlope) const;

 private:
  [[nodiscard]] std::size_t count(std::size_t more) const;
};

}  // namespace ifc
