#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <string>

#include "ifc/dataset.hpp"

namespace ifc {

/// Axes that a mesh lacks hold zero.
using Position = std::array<double, 3>;

inline double inner_product(const Position& a, const Position& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Position difference(const Position& a, const Position& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

struct BoundingBox {
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Position low{kFar, kFar, kFar};
  Position high{-kFar, -kFar, -kFar};

  void include(const Position& position) {
    for (std::size_t k = 0; k < 3; ++k) {
      low[k] = std::min(low[k], position[k]);
      high[k] = std::max(high[k], position[k]);
    }
  }
  [[nodiscard]] double extent(std::size_t axis) const { return high[axis] - low[axis]; }
  [[nodiscard]] std::size_t longest_axis() const {
    const std::size_t of_two = extent(1) > extent(0) ? 1 : 0;
    return extent(2) > extent(of_two) ? 2 : of_two;
  }
  /// Whether the nodes differ along this axis by no more than rounding.
  [[nodiscard]] bool is_flat(std::size_t axis) const {
    return extent(axis) <= 1e-14 * extent(longest_axis());
  }
  /// Whether `other` sticks out by at most `margin` times this box's size.
  [[nodiscard]] bool nearly_contains(const BoundingBox& other, double margin) const;
};

inline constexpr BoundingBox kUnitCube{{0, 0, 0}, {1, 1, 1}};
/// Coords that were saved with few digits may stray this far from the unit cube.
inline constexpr double kUnitCubeMargin = 1e-3;

Position node_position(const Grid& mesh, std::size_t node);
BoundingBox bounding_box(const Grid& mesh);

/// Where value `index` of `length` lies along a regular axis, from 0 to 1.
double axis_position(std::size_t index, std::size_t length, Centering centering);

/// Such as "[0, 1] x [0, 2]".
std::string describe(const BoundingBox& box, std::size_t dimensions);

/// Throws an Error, which starts with `owner`, for a grid that is malformed or past the limits.
void check_grid(const Grid& grid, const std::string& owner);

}  // namespace ifc
