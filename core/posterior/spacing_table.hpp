#pragma once

#include <cstddef>
#include <string_view>

#include "base/stored.hpp"

namespace ifc {

/// A function of the spacing that is linear between knots. Below the first it is constant. Above
/// the last, the last segment continues if it rises.
struct SpacingTable {
  Matrix<double> knots;  ///< Rows of (spacing, value), the spacing rising.

  static SpacingTable constant(double value) {
    SpacingTable table{{1, 2}};
    table.knots(0, 1) = value;
    return table;
  }
  static SpacingTable load(const PartReader& file, std::string_view name) {
    return {file.matrix(name, PartReader::kAny, 2)};
  }

  double operator()(double spacing) const {
    if (spacing <= knots(0, 0) || knots.rows() == 1) return knots(0, 1);
    std::size_t k = 1;
    while (k + 1 < knots.rows() && spacing > knots(k, 0)) ++k;
    const double along = (spacing - knots(k - 1, 0)) / (knots(k, 0) - knots(k - 1, 0));
    const double line = (1 - along) * knots(k - 1, 1) + along * knots(k, 1);
    return along > 1 ? std::max(line, knots(k, 1)) : line;
  }
};

}  // namespace ifc
