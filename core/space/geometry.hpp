#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc {

/// Axes that a mesh lacks hold zero.
using Position = std::array<double, 3>;

inline double inner_product(const Position& a, const Position& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Position difference(const Position& a, const Position& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline double length_of(const Position& a) { return std::sqrt(inner_product(a, a)); }

inline double squared_distance(const Position& a, const Position& b) {
  return inner_product(difference(a, b), difference(a, b));
}

inline Position cross_product(const Position& a, const Position& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline void add_scaled(Position& sum, double factor, const Position& part) {
  sum = {sum[0] + factor * part[0], sum[1] + factor * part[1], sum[2] + factor * part[2]};
}

struct BoundingBox {
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Position low{kFar, kFar, kFar};
  Position high{-kFar, -kFar, -kFar};

  void include(const Position& position) {
    low = {std::min(low[0], position[0]), std::min(low[1], position[1]),
           std::min(low[2], position[2])};
    high = {std::max(high[0], position[0]), std::max(high[1], position[1]),
            std::max(high[2], position[2])};
  }
  void include(const BoundingBox& other) {
    include(other.low);
    include(other.high);
  }
  [[nodiscard]] double distance_squared(const Position& query) const {
    const auto along = [&](std::size_t k) {
      const double gap = query[k] - std::min(std::max(query[k], low[k]), high[k]);
      return gap * gap;
    };
    return along(0) + along(1) + along(2);
  }
  [[nodiscard]] double extent(std::size_t axis) const { return high[axis] - low[axis]; }
  /// 0 at the low end of the axis, and 1 at the high end.
  [[nodiscard]] double fraction(std::size_t axis, double position) const {
    return (position - low[axis]) / extent(axis);
  }
  [[nodiscard]] std::size_t longest_axis() const {
    const std::size_t of_two = extent(1) > extent(0) ? 1 : 0;
    return extent(2) > extent(of_two) ? 2 : of_two;
  }
  [[nodiscard]] double longest_extent() const { return extent(longest_axis()); }
  /// Whether the nodes differ along this axis by no more than rounding.
  [[nodiscard]] bool is_flat(std::size_t axis) const {
    return extent(axis) <= 1e-14 * longest_extent();
  }
  /// Whether `other` sticks out by at most `margin` times this box's size.
  [[nodiscard]] bool nearly_contains(const BoundingBox& other, double margin) const;
  bool operator==(const BoundingBox&) const = default;
};

/// Positions that were saved with few digits may stray this far from a regular grid, over its size.
inline constexpr double kExtentMargin = 1e-3;

/// Row `index` of positions that are stored as (points, dimensions).
inline Position position_in(std::span<const double> points, std::size_t dimensions,
                            std::size_t index) {
  const double* first = &points[index * dimensions];
  return {first[0], dimensions > 1 ? first[1] : 0, dimensions > 2 ? first[2] : 0};
}

/// In physical units. The centering matters only on a regular grid.
Position node_position(const Grid& grid, std::size_t node, Centering centering = Centering::node);
/// Of the points, or else the extent, or else the unit cube.
BoundingBox bounding_box(const Grid& grid);
/// From the low and the high end of each axis.
BoundingBox box_of_extent(std::span<const double> extent);

/// Brings the coords of a cell-centred grid in line with its corners.
void centre_nodes(Grid& grid);

/// Where value `index` of `length` lies along a regular axis, from 0 to 1.
double axis_position(std::size_t index, std::size_t length, Centering centering);

/// Such as "[0, 1] x [0, 2]".
std::string describe(const BoundingBox& box, std::size_t dimensions);

/// Axes without a name are x, y and z.
std::string axis_name(const Grid& grid, std::size_t axis);
/// Such as "x [mm]".
std::string axis_title(const Grid& grid, std::size_t axis);

/// The axes of a mesh, with this box and these dimensions, that the axes of `output` stand for. A
/// regular grid with too few skips the flat ones.
std::vector<std::size_t> spanned_axes(const BoundingBox& box, std::size_t dimensions,
                                      const Grid& output);

/// Gives a bare shape or coords the axis names and units of the grid that they are read from, whose
/// domain fills `box`. A shape also gets the extent that it spans, unless `source` has no
/// positions.
Grid with_axes_of(const Grid& source, const BoundingBox& box, Grid output);

}  // namespace ifc
