#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "space/cell_shape.hpp"

namespace ifc {

/// The weights on a few nodes that give a field's value at one point. They sum to 1.
template <class Node>
struct NodeWeights {
  std::size_t size = 0;
  std::array<Node, kMaxElementNodes> nodes;
  std::array<double, kMaxElementNodes> weights;
  /// Whether the point lies beyond the domain, by more than the mesh leaves in doubt.
  bool outside = false;

  void add(Node node, double weight) {
    nodes[size] = node;
    weights[size++] = weight;
  }
  void add_to(std::span<double> sums, double factor = 1) const {
    for (std::size_t i = 0; i < size; ++i) sums[nodes[i]] += factor * weights[i];
  }
};
/// By the nodes' numbers.
using Stencil = NodeWeights<std::uint32_t>;

/// An element's shape functions at a reference point, and where they take it.
struct ElementPoint {
  ShapeValues functions;
  Position position{};
  std::array<Position, 3> tangents{};  ///< The derivatives of the position by r, s and t.
};

/// A cell with its nodes' positions, one triangle of the fan from a polygon's first node, or one
/// pyramid of a polyhedron.
struct Element {
  const CellShape* shape;
  std::array<std::uint32_t, kMaxElementNodes> nodes{};
  std::array<Position, kMaxElementNodes> positions;  ///< Only its own nodes' are set.

  /// Positions count from `origin`. `piece` is less than element_count().
  Element(const Grid& grid, const Cells& cells, std::size_t cell, std::size_t piece,
          const Position& origin = {});

  [[nodiscard]] ElementPoint at(const Position& reference) const;
  /// Where the shape functions have these values.
  [[nodiscard]] Position position(const ShapeValues& functions) const;
  [[nodiscard]] std::array<Position, 3> tangents(const ShapeValues& functions) const;
  /// Holds all of it, however its edges bend.
  [[nodiscard]] BoundingBox bounds() const;
  /// No point of it lies further than this from the straight cell on its corners.
  [[nodiscard]] double bulge() const;

 private:
  /// To a node, from where the earlier ones would put it.
  [[nodiscard]] Position bend(std::size_t node) const;
};

inline bool has_pieces(CellType type) {
  return type == CellType::polygon || type == CellType::polyhedron;
}

inline std::size_t element_count(const Cells& cells, std::size_t cell) {
  const CellType type = cells.types[cell];
  if (!has_pieces(type)) return 1;
  const std::size_t nodes = cells.nodes_of(cell).size();
  return type == CellType::polygon ? nodes - 2 : nodes / 5;
}

/// Calls visit(cell, piece) for each element.
template <class Visit>
void for_each_piece(const Cells& cells, const Visit& visit) {
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    for (std::uint32_t piece = 0; piece < element_count(cells, cell); ++piece) visit(cell, piece);
  }
}

/// The side that a surface cell faces by the right-hand rule, as a vector of any length.
Position cell_normal(const Grid& grid, const Cells& cells, std::size_t cell);

}  // namespace ifc
