#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "space/geometry.hpp"

namespace ifc {

/// A layer at a wall that the meshes do not resolve is as many cells thick on each of them, so
/// there a node is like those of the same index on other meshes, and not those at the same
/// position.
///
/// Positions are fractions of a regular grid's axes, and a spacing is relative to that grid's.
class WallMatching {
 public:
  /// For the low and the high end of each axis, the last index that is matched; 0 for none.
  using Depths = std::array<double, 6>;

  /// `shape` must outlive it.
  WallMatching(std::span<const std::size_t> shape, Centering centering, const Depths& depths)
      : shape_(shape), centering_(centering), depths_(depths) {}

  /// How far from wall w a position lies, as a node's index on a mesh of this spacing.
  [[nodiscard]] double index_from(std::size_t wall, const Position& position, double spacing) const;
  /// 1 within a wall's depth, falling to 0 a cell farther on.
  [[nodiscard]] double share(const Position& position, double spacing) const;

  /// Reads a field that is held on the grid at one place, through a local polynomial.
  struct Stencil {
    /// A coarse mesh's ripples may have only four of the grid's nodes to a period.
    static constexpr std::size_t kWidth = 6;
    std::size_t first = 0;
    std::array<std::size_t, 3> counts{1, 1, 1};
    std::array<std::size_t, 3> strides{};
    std::array<std::array<double, kWidth>, 3> weights{{{1}, {1}, {1}}};

    [[nodiscard]] double apply(const double* field) const;
  };
  /// For the place on a mesh of `level_spacing` that matches `position`.
  [[nodiscard]] Stencil stencil(double level_spacing, const Position& position,
                                double spacing) const;

 private:
  [[nodiscard]] double share_of(std::size_t wall, const Position& position, double spacing) const;
  /// Cells along an axis of the grid.
  [[nodiscard]] double cells(std::size_t axis) const;

  std::span<const std::size_t> shape_;
  Centering centering_;
  Depths depths_;
};

/// The weight of knot k in the polynomial through all the knots, at x.
double lagrange_weight(std::span<const double> knots, std::size_t k, double x);

}  // namespace ifc
