#pragma once

#include <vector>

#include "space/element.hpp"

namespace ifc {

struct GaussPoint {
  Position reference{};
  double weight = 1;
};
std::vector<GaussPoint> gauss_rule(const CellShape& shape);

/// The length, area or volume that a unit of the reference cell takes; 1 for a point.
double stretch(const std::array<Position, 3>& tangents, std::size_t dimensions);

/// A weight for each node, such that the sum of weight times value is a field's integral, and the
/// sum of the weights is the domain's length, area or volume.
///
/// On a regular grid it is the trapezoid or the midpoint rule, and on cells the integral of each
/// node's shape function, which may be negative, or the size of each cell that has a value. Throws
/// an Error for coords without cells.
std::vector<double> quadrature_weights(const Grid& grid, Centering centering);

/// The same for the multilinear interpolant over a part of a regular grid's extent. Along an axis
/// where the part has no depth, it is the interpolant's value there.
std::vector<double> lattice_weights(const Grid& grid, Centering centering, const BoundingBox& part);

}  // namespace ifc
