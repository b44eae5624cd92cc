#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "space/plane.hpp"
#include "space/subdivision.hpp"

// Cutting one element's simplices into pieces, for what needs the pieces themselves.
namespace ifc {

struct CutVertex {
  Position position;
  Barycentric place;  ///< In the simplex of the subdivision that it was cut from.
};

struct CutSimplex {
  std::size_t dimensions;
  std::array<CutVertex, 4> vertices;
  /// Whether a section only touches what it was cut from, so that a neighbour may give it too.
  bool is_shared = false;

  [[nodiscard]] std::array<Position, 3> edges() const {
    std::array<Position, 3> result{};
    for (std::size_t i = 0; i < dimensions; ++i)
      result[i] = difference(vertices[i + 1].position, vertices[0].position);
    return result;
  }
  [[nodiscard]] CutVertex at(const Barycentric& shares) const {
    CutVertex sum{};
    for (std::size_t i = 0; i <= dimensions; ++i) {
      add_scaled(sum.position, shares[i], vertices[i].position);
      for (std::size_t j = 0; j < 4; ++j) sum.place[j] += shares[i] * vertices[i].place[j];
    }
    return sum;
  }
  /// Of a triangle, the point must be in its plane. A line or a point may be missed by `slack`.
  [[nodiscard]] bool holds(const Position& point, double slack) const {
    const auto [first, second, third] = edges();
    Position offset = difference(point, vertices[0].position);
    if (dimensions == 2) {
      const Position normal = cross_product(first, second);
      const double r = inner_product(cross_product(offset, second), normal);
      const double s = inner_product(cross_product(first, offset), normal);
      return r >= 0 && s >= 0 && r + s <= inner_product(normal, normal);
    }
    const double r =
        dimensions == 0 ? 0 : inner_product(offset, first) / inner_product(first, first);
    add_scaled(offset, -r, first);
    return r >= 0 && r <= 1 && inner_product(offset, offset) <= slack * slack;
  }
};

/// Replaces each piece by what the plane keeps of it. `scratch` is any vector.
void cut_pieces(std::vector<CutSimplex>& pieces, const Plane& plane,
                std::vector<CutSimplex>& scratch);

/// Divides elements by pieces_a_side(), and keeps the subdivisions that it has made.
class Subdivisions {
 public:
  struct Found {
    const Subdivision& parts;
    std::size_t n;  ///< Its pieces a side.
  };
  Found of(const Element& element);

 private:
  std::map<CellType, std::vector<ShapeValues>> samples_;
  std::map<std::pair<CellType, std::size_t>, Subdivision> parts_;
};

/// The element's points under a subdivision. A coordinate that all the nodes of a face share is
/// kept to the last digit, so that the face is not split by a plane that it lies in.
void place_points(const Element& element, const Subdivision& parts, std::vector<Position>& points);

/// A simplex within an element, by the reference coordinates of its corners.
struct ReferenceSimplex {
  std::size_t dimensions = 0;
  std::array<Position, 4> references = {};
};

/// Where the finite sides of a box cross an element, or come within `margin` of it.
std::vector<ReferenceSimplex> sides_within(const Element& element, const BoundingBox& box,
                                           double margin);

}  // namespace ifc
