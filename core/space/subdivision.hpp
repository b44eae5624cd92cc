#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "space/element.hpp"

namespace ifc {

using Barycentric = std::array<double, 4>;

struct SimplexPoint {
  Barycentric place;
  double weight;
};

/// Grundmann and Moeller's rule of degree 2 s + 1, for s up to 3. Its weights sum to 1.
std::vector<SimplexPoint> simplex_rule(std::size_t dimensions, std::size_t s);

/// Kuhn's triangulation of a reference cell. Each simplex has an edge along every axis, so those of
/// a thin, bent cell stay upright. All have the reference cell's orientation.
struct Subdivision {
  using Corners = std::array<std::uint32_t, 4>;

  std::vector<Position> references;
  std::vector<ShapeValues> functions;
  std::vector<Corners> simplices;

  /// With `n` pieces a side. Given a `degree`, a piece spans that many steps of the points, which
  /// then fill the whole cube.
  Subdivision(const CellShape& shape, std::size_t n, std::size_t degree = 0);

  /// Of a place in the simplex that has these corners.
  [[nodiscard]] Position reference(const Corners& corners, const Barycentric& place) const;

 private:
  void drop_unused_points();
};

/// A point inside the reference cell, and then its corners. An element's distortion is the largest
/// relative change of a tangent from the first to another, so it is 0 for an affine one.
std::vector<ShapeValues> distortion_samples(const CellShape& shape);

/// How many straight pieces a side stand in for a cell with that distortion.
std::size_t pieces_a_side(const CellShape& shape, double distortion);

/// The s of the simplex_rule() that is exact for the shape functions of an affine cell.
inline std::size_t exact_rule_for(const CellShape& shape) {
  // A 27-node hexahedron's have degree 6, and all others at most 5. Up to a quadratic tetrahedron's
  // they are at most cubic, but for a 9-node quad's.
  if (shape.type == CellType::triquadratic_hexahedron) return 3;
  return shape.nodes() <= 10 && shape.type != CellType::biquadratic_quad ? 1 : 2;
}

}  // namespace ifc
