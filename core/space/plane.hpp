#pragma once

#include <cmath>
#include <cstddef>

#include "space/geometry.hpp"

namespace ifc {

/// A side of a box, or a section, square to one axis.
struct Plane {
  std::size_t axis;
  double place;
  enum class Keep { above, below, on } keep;
  double tolerance = 0;  ///< A point so near to a section's plane is on it.

  [[nodiscard]] bool is_section() const { return keep == Keep::on; }
  [[nodiscard]] double height(double coordinate) const {
    return std::abs(coordinate - place) <= tolerance ? 0 : coordinate - place;
  }

  // Of something that spans this much along the axis. What lies in a side is above it.
  [[nodiscard]] bool keeps_all(double low, double high) const {
    if (is_section()) return height(low) == 0 && height(high) == 0;
    return keep == Keep::above ? low >= place : high <= place && low < place;
  }
  [[nodiscard]] bool keeps_none(double low, double high) const {
    if (is_section()) return height(low) > 0 || height(high) < 0;
    return keep == Keep::below ? low >= place : high <= place && low < place;
  }
  [[nodiscard]] bool keeps_all(const BoundingBox& box) const {
    return keeps_all(box.low[axis], box.high[axis]);
  }
  [[nodiscard]] bool keeps_none(const BoundingBox& box) const {
    return keeps_none(box.low[axis], box.high[axis]);
  }
};

}  // namespace ifc
