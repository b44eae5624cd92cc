#include "mesh/element.hpp"

namespace ifc {

Element::Element(const Grid& grid, const Cells& cells, std::size_t cell, std::size_t piece,
                 const Position& origin)
    : shape(find_shape(cells.types[cell])) {
  const auto all = cells.nodes_of(cell);
  const std::size_t dimensions = grid.dimensions();
  for (std::size_t i = 0; i < shape->nodes(); ++i) {
    nodes[i] = all[i == 0 ? 0 : piece + i];
    positions[i] = difference(grid.unstructured() ? position_in(grid.points(), dimensions, nodes[i])
                                                  : node_position(grid, nodes[i]),
                              origin);
  }
}

ElementPoint Element::at(const Position& reference) const {
  ElementPoint point{shape->functions(reference)};
  for (std::size_t i = 0; i < shape->nodes(); ++i) {
    const ShapeValue& function = point.functions[i];
    add_scaled(point.position, function.value, positions[i]);
    for (std::size_t k = 0; k < 3; ++k)
      add_scaled(point.tangents[k], function.slope[k], positions[i]);
  }
  return point;
}

// It is the straight cell plus each edge's bend times that edge's function, and those functions sum
// to at most the number of dimensions.
BoundingBox Element::bounds() const {
  BoundingBox box;
  for (std::size_t i = 0; i < shape->corners; ++i) box.include(positions[i]);
  const BoundingBox straight = box;
  for (std::size_t i = shape->corners; i < shape->nodes(); ++i) {
    Position bend = positions[i];
    for (std::size_t end = 0; end < 2; ++end)
      add_scaled(bend, -0.5, positions[shape->edge_end(i, end)]);
    for (Position corner : {straight.low, straight.high}) {
      add_scaled(corner, shape->dimensions, bend);
      box.include(corner);
    }
  }
  return box;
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
