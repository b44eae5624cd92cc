#include "mesh/cell_shape.hpp"

#include <array>

namespace ifc {
namespace {

constexpr auto kCellShapes = std::to_array<CellShape>({
    {CellType::line, 1, 2, ""},
    {CellType::triangle, 2, 3, ""},
    {CellType::polygon, 2, 3, ""},
    {CellType::quad, 2, 4, ""},
    {CellType::tetrahedron, 3, 4, ""},
    {CellType::hexahedron, 3, 8, ""},
    {CellType::wedge, 3, 6, ""},
    {CellType::pyramid, 3, 5, ""},
    {CellType::quadratic_line, 1, 2, "01"},
    {CellType::quadratic_triangle, 2, 3, "011220"},
    {CellType::quadratic_quad, 2, 4, "01122330"},
    {CellType::quadratic_tetrahedron, 3, 4, "011220031323"},
    {CellType::quadratic_hexahedron, 3, 8, "011223304556677404152637"},
    {CellType::quadratic_wedge, 3, 6, "011220344553031425"},
    {CellType::quadratic_pyramid, 3, 5, "0112233004142434"},
});

}  // namespace

const CellShape* find_shape(CellType type) {
  for (const CellShape& shape : kCellShapes) {
    if (shape.type == type) return &shape;
  }
  return nullptr;
}

}  // namespace ifc
