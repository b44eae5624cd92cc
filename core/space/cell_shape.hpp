#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "space/geometry.hpp"

namespace ifc {

inline constexpr std::size_t kMaxElementNodes = 27;

/// A function of the reference coordinates (r, s, t), and its gradient, at one point.
struct ShapeValue {
  double value;
  Position slope;
};
/// Only those of a cell's own nodes are set, since clearing the rest takes as long.
using ShapeValues = std::array<ShapeValue, kMaxElementNodes>;

/// The walls of the reference cells: r, s, t, 1 - r, 1 - s, 1 - t, 1 - r - s and 1 - r - s - t.
/// A cell is where its own walls are not negative.
inline constexpr std::size_t kWalls = 8;
/// Each one's value at the origin, and its slope.
inline constexpr std::array<ShapeValue, kWalls> kWallPlanes{{{0, {1, 0, 0}},
                                                             {0, {0, 1, 0}},
                                                             {0, {0, 0, 1}},
                                                             {1, {-1, 0, 0}},
                                                             {1, {0, -1, 0}},
                                                             {1, {0, 0, -1}},
                                                             {1, {-1, -1, 0}},
                                                             {1, {-1, -1, -1}}}};
inline ShapeValue wall_value(std::size_t wall, const Position& reference) {
  const auto& [value, slope] = kWallPlanes[wall];
  return {value + inner_product(slope, reference), slope};
}

/// Well inside every reference cell.
inline constexpr Position kInsideEveryCell{0.3, 0.3, 0.3};

/// What all cells of one type share. A polygon has the shape of the triangles that it is cut into,
/// and a polyhedron that of its pyramids.
struct CellShape {
  CellType type;
  std::uint8_t dimensions;
  std::uint8_t corners;
  /// For each corner, a bit for each of the walls whose product is its linear shape function.
  std::array<std::uint8_t, 8> corner_walls;
  /// For each node on an edge, the two digits of the corners that it lies between.
  std::string_view edges;
  /// For each node after those, a bit for each corner of the face or the cell that it centres.
  std::string_view centres = {};

  [[nodiscard]] std::size_t first_centre() const { return corners + edges.size() / 2; }
  [[nodiscard]] std::size_t nodes() const { return first_centre() + centres.size(); }
  /// Only for a node on an edge: one before first_centre().
  [[nodiscard]] std::size_t edge_end(std::size_t node, std::size_t end) const {
    return static_cast<std::size_t>(edges[2 * (node - corners) + end] - '0');
  }
  /// A bit for each of the corners that any node lies amid.
  [[nodiscard]] unsigned corners_of(std::size_t node) const {
    if (node < corners) return 1U << node;
    if (node < first_centre()) return 1U << edge_end(node, 0) | 1U << edge_end(node, 1);
    return static_cast<unsigned char>(centres[node - first_centre()]);
  }
  /// The node amid the corners that have these bits, or 0 if there is none.
  [[nodiscard]] std::size_t node_amid(unsigned bits) const {
    for (std::size_t node = corners; node < nodes(); ++node) {
      if (corners_of(node) == bits) return node;
    }
    return 0;
  }
  [[nodiscard]] std::size_t node_between(std::size_t a, std::size_t b) const {
    return node_amid(1U << a | 1U << b);
  }
  /// The weight of an earlier node in the value that all the earlier ones give at a later one.
  [[nodiscard]] double share(std::size_t later, std::size_t earlier) const;
  /// How far value(node) lies above what the earlier nodes give there.
  template <class Value>
  [[nodiscard]] double bend(std::size_t node, const Value& value) const {
    if (node < first_centre())
      return value(node) - (value(edge_end(node, 0)) + value(edge_end(node, 1))) / 2;
    double rest = value(node);
    for (std::size_t i = 0; i < node; ++i) rest -= share(node, i) * value(i);
    return rest;
  }
  /// A field is the linear one on the corners, plus each bend times a function that is nowhere
  /// negative. Those functions sum to at most this.
  [[nodiscard]] double reach() const {
    // Those of opposite faces sum to at most 1.
    const std::size_t of_centres = (centres.size() + 1) / 2;
    return (is_simplex() && dimensions > 1 ? 1.5 : dimensions) + static_cast<double>(of_centres);
  }
  [[nodiscard]] bool is_simplex() const { return corners == dimensions + 1; }
  /// A bit for each wall of the reference cell.
  [[nodiscard]] unsigned walls() const;
  /// The shape function of each node.
  [[nodiscard]] ShapeValues functions(const Position& reference) const;
};

/// Null for a type that no mesh may hold.
const CellShape* find_shape(CellType type);
/// Null if none has that many dimensions and nodes.
const CellShape* find_shape(std::size_t dimensions, std::size_t nodes);

/// Whether a mesh's cells are curves (1), surfaces (2) or solids (3).
inline std::size_t cell_dimensions(const Cells& cells) {
  return find_shape(cells.types[0])->dimensions;
}

}  // namespace ifc
