#pragma once

#include <vector>

#include "ifc/grid.hpp"

namespace ifc {

/// A weight for each node, such that the sum of weight times value is a field's integral, and the
/// sum of the weights is the domain's length, area or volume.
///
/// On a regular grid it is the trapezoid or the midpoint rule, and on cells the integral of each
/// node's shape function, which may be negative. Throws an Error for coords without cells.
std::vector<double> quadrature_weights(const Grid& grid, Centering centering);

}  // namespace ifc
