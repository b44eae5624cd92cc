#pragma once

#include "fit/alignment/raster.hpp"

namespace ifc {

/// W, for which c^T W c is the mean square of a map's motion across the domain's boundary, which
/// holes are part of.
Matrix<double> wall_stiffness(const Raster& raster, const Lattice& map);

/// S, for which c^T S c is the price of a map with the coefficients c, (coefficients, axes), while
/// the fields are under a blur. Crossing the boundary has a price too, so a map slides along it
/// unless the runs show features that pass through.
Matrix<double> map_stiffness(const Raster& raster, const Lattice& map, ConstView walls,
                             double blur);

}  // namespace ifc
