#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc {

/// Where a plane passes through solid cells, as triangles with three corners of their own each.
struct Section {
  /// A corner lies between two of the mesh's points, at its share of the way from the first.
  std::vector<std::uint32_t> from, to;
  std::vector<double> shares;
  std::vector<std::uint32_t> owners;  ///< The cell of each triangle.
};

/// Cuts where the coordinate `axis` of `points`, (points, 3), is `place`. A point on the plane
/// counts as beyond it, so a face in the plane is given once, by the cell below.
Section section(const Cells& cells, std::span<const double> points, std::size_t axis, double place);

}  // namespace ifc
