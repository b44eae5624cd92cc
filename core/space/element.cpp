#include "space/element.hpp"

#include <cmath>

namespace ifc {

Element::Element(const Grid& grid, const Cells& cells, std::size_t cell, std::size_t piece,
                 const Position& origin)
    : shape(find_shape(cells.types[cell])) {
  const auto all = cells.nodes_of(cell);
  const std::size_t dimensions = grid.dimensions();
  const std::span<const double> points = grid.points();
  for (std::size_t i = 0, count = shape->nodes(); i < count; ++i) {
    const std::uint32_t node = nodes[i] = all[shape->dimensions == 3 ? 5 * piece + i
                                              : i == 0               ? 0
                                                                     : piece + i];
    positions[i] = difference(
        points.empty() ? node_position(grid, node) : position_in(points, dimensions, node), origin);
  }
}

ElementPoint Element::at(const Position& reference) const {
  ElementPoint point{shape->functions(reference)};
  point.position = position(point.functions);
  point.tangents = tangents(point.functions);
  return point;
}

Position Element::position(const ShapeValues& functions) const {
  Position sum{};
  for (std::size_t i = 0; i < shape->nodes(); ++i)
    add_scaled(sum, functions[i].value, positions[i]);
  return sum;
}

std::array<Position, 3> Element::tangents(const ShapeValues& functions) const {
  Position r{}, s{}, t{};
  for (std::size_t i = 0, count = shape->nodes(); i < count; ++i) {
    add_scaled(r, functions[i].slope[0], positions[i]);
    add_scaled(s, functions[i].slope[1], positions[i]);
    add_scaled(t, functions[i].slope[2], positions[i]);
  }
  return {r, s, t};
}

BoundingBox Element::bounds() const {
  BoundingBox box;
  for (std::size_t i = 0; i < shape->corners; ++i) box.include(positions[i]);
  Position down{}, up{};
  for (std::size_t i = shape->corners; i < shape->nodes(); ++i) {
    const Position own = bend(i);
    for (std::size_t k = 0; k < 3; ++k) {
      down[k] = std::min(down[k], own[k]);
      up[k] = std::max(up[k], own[k]);
    }
  }
  add_scaled(box.low, shape->reach(), down);
  add_scaled(box.high, shape->reach(), up);
  return box;
}

double Element::bulge() const {
  double square = 0;
  for (std::size_t i = shape->corners; i < shape->nodes(); ++i) {
    const Position offset = bend(i);
    square = std::max(square, inner_product(offset, offset));
  }
  return std::sqrt(square) * shape->reach();
}

Position Element::bend(std::size_t node) const {
  Position offset;
  for (std::size_t k = 0; k < 3; ++k)
    offset[k] = shape->bend(node, [&](std::size_t i) { return positions[i][k]; });
  return offset;
}

Position cell_normal(const Grid& grid, const Cells& cells, std::size_t cell) {
  Position normal{};
  for (std::size_t piece = 0; piece < element_count(cells, cell); ++piece) {
    const auto tangents = Element(grid, cells, cell, piece).at(kInsideEveryCell).tangents;
    add_scaled(normal, 1, cross_product(tangents[0], tangents[1]));
  }
  return normal;
}

}  // namespace ifc
