#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ifc/grid.hpp"

namespace ifc {

/// What all cells of one type share. A polygon has the shape of the triangles that it is cut into.
struct CellShape {
  CellType type;
  std::uint8_t dimensions;
  std::uint8_t corners;
  /// For each node after the corners, the two digits of the corners that it lies between.
  std::string_view edges;

  [[nodiscard]] std::size_t nodes() const { return corners + edges.size() / 2; }
};

/// Null for a type that no mesh may hold.
const CellShape* find_shape(CellType type);

}  // namespace ifc
