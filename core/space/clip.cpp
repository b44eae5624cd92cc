#include "space/clip.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "space/point_tree.hpp"
#include "space/quadrature.hpp"

// An element that the box cuts is divided into straight simplices, and those are clipped. Within
// one, the integrand is a polynomial that the rule integrates exactly, so the parts always add up.
namespace ifc {
namespace {

using Barycentric = std::array<double, 4>;

struct SimplexPoint {
  Barycentric place;
  double weight;
};

/// Grundmann and Moeller's rule of degree 2 s + 1. Its weights sum to 1 / dimensions!, which is the
/// size of the unit simplex.
std::vector<SimplexPoint> simplex_rule(std::size_t dimensions, std::size_t s) {
  std::vector<SimplexPoint> rule;
  // Enough for s = 2 in three dimensions.
  constexpr std::array<double, 9> kFactorials{1, 1, 2, 6, 24, 120, 720, 5040, 40320};
  // Each two bits of the code are one corner's count.
  for (std::size_t code = 0; code < std::size_t{4} << 2 * dimensions; ++code) {
    const std::array counts{code & 3U, code >> 2U & 3U, code >> 4U & 3U, code >> 6U};
    const std::size_t sum = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    if (sum > s) continue;
    const auto scale = static_cast<double>(dimensions + 2 * sum + 1);
    SimplexPoint& point = rule.emplace_back();
    for (std::size_t i = 0; i <= dimensions; ++i)
      point.place[i] = static_cast<double>(2 * counts[i] + 1) / scale;
    point.weight = ((s - sum) % 2 == 0 ? scale : -scale) / kFactorials[s - sum] /
                   kFactorials[dimensions + s + sum + 1];
    for (std::size_t i = 0; i < s; ++i) point.weight *= scale * scale / 4;
  }
  return rule;
}

/// Kuhn's triangulation of a reference cell. Each simplex has an edge along every axis, so those of
/// a thin, bent cell stay upright. All have the reference cell's orientation.
struct Subdivision {
  struct Part {
    std::array<std::size_t, 4> corners;
    /// Of the shape functions over it, for each unit of its stretch. Kept from their first use.
    std::optional<ElementWeights> integrals = {};
  };
  std::vector<Position> references;
  std::vector<ShapeValues> functions;
  std::vector<Part> simplices;

  Subdivision(const CellShape& shape, std::size_t n) {
    const std::size_t dimensions = shape.dimensions;
    // A triangle is the part of a square where a >= b, with r = a - b. Likewise a tetrahedron.
    const std::size_t sheared = shape.is_simplex() ? dimensions - 1 : shape.corners == 6 ? 1 : 0;
    const std::array<std::size_t, 4> strides{1, n + 1, (n + 1) * (n + 1),
                                             (n + 1) * (n + 1) * (n + 1)};
    const auto index = [&](std::size_t point, std::size_t k) {
      return point / strides[k] % (n + 1);
    };
    for (std::size_t point = 0; point < strides[dimensions]; ++point) {
      Position& reference = references.emplace_back();
      for (std::size_t k = 0; k < dimensions; ++k) {
        const auto next = static_cast<double>(k < sheared ? index(point, k + 1) : 0);
        reference[k] = (static_cast<double>(index(point, k)) - next) / static_cast<double>(n);
      }
      functions.push_back(shape.functions(reference));
    }
    for (std::size_t point = 0; point < references.size(); ++point) {
      if (index(point, 0) == n || index(point, 1) == n || index(point, 2) == n) continue;
      std::array<std::size_t, 3> axes{0, 1, 2};
      do {
        std::array<std::size_t, 4> corners{point, point, point, point};
        for (std::size_t i = 0; i < dimensions; ++i) corners[i + 1] = corners[i] + strides[axes[i]];
        if ((axes[0] + 1) % 3 != axes[1]) std::swap(corners[0], corners[1]);
        const auto is_outside = [&](std::size_t corner) {
          return references[corner][0] < 0 || references[corner][1] < 0;
        };
        if (std::none_of(corners.begin(), corners.end(), is_outside))
          simplices.push_back({corners});
      } while (std::next_permutation(axes.data(), axes.data() + dimensions));
    }
  }

  /// Of a place in the simplex that has these corners.
  [[nodiscard]] Position reference(const std::array<std::size_t, 4>& corners,
                                   const Barycentric& place) const {
    Position sum{};
    for (std::size_t j = 0; j < 4; ++j) add_scaled(sum, place[j], references[corners[j]]);
    return sum;
  }
};

struct Vertex {
  Position position;
  Barycentric place;  ///< In the simplex of the subdivision that it was cut from.
};

struct Simplex {
  std::size_t dimensions;
  std::array<Vertex, 4> vertices;
  /// Whether a section only touches what it was cut from, so that a neighbour may give it too.
  bool is_shared = false;

  [[nodiscard]] std::array<Position, 3> edges() const {
    std::array<Position, 3> result{};
    for (std::size_t i = 0; i < dimensions; ++i)
      result[i] = difference(vertices[i + 1].position, vertices[0].position);
    return result;
  }
  [[nodiscard]] Vertex at(const Barycentric& shares) const {
    Vertex sum{};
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

struct Plane {
  std::size_t axis;
  double place;
  enum class Keep { above, below, on } keep;
  double tolerance = 0;  ///< A point so near to a section's plane is on it.

  [[nodiscard]] double height(double coordinate) const {
    return std::abs(coordinate - place) <= tolerance ? 0 : coordinate - place;
  }
  [[nodiscard]] bool keeps_all(const BoundingBox& box) const {
    if (keep == Keep::on) return height(box.low[axis]) == 0 && height(box.high[axis]) == 0;
    return keep == Keep::above ? box.low[axis] >= place
                               : box.high[axis] <= place && box.low[axis] < place;
  }
  [[nodiscard]] bool keeps_none(const BoundingBox& box) const {
    if (keep == Keep::on) return height(box.low[axis]) > 0 || height(box.high[axis]) < 0;
    return keep == Keep::below ? box.low[axis] >= place
                               : box.high[axis] <= place && box.low[axis] < place;
  }
};

/// Adds what the plane keeps of a simplex, by splitting one crossed edge after another.
void cut(const Simplex& simplex, const Plane& plane, std::vector<Simplex>& kept,
         bool is_split = false) {
  Barycentric heights{};
  std::size_t low = 0;
  std::size_t high = 0;
  for (std::size_t i = 0; i <= simplex.dimensions; ++i) {
    heights[i] = plane.height(simplex.vertices[i].position[plane.axis]);
    if (heights[i] < heights[low]) low = i;
    if (heights[i] > heights[high]) high = i;
  }
  const bool is_below = heights[low] < 0;
  if (is_below && heights[high] > 0) {
    Barycentric shares{};
    shares[high] = heights[low] / (heights[low] - heights[high]);
    shares[low] = 1 - shares[high];
    Vertex crossing = simplex.at(shares);
    crossing.position[plane.axis] = plane.place;
    for (const std::size_t end : {low, high}) {
      Simplex half = simplex;
      half.vertices[end] = crossing;
      cut(half, plane, kept, true);
    }
  } else if (plane.keep != Plane::Keep::on) {
    if (is_below == (plane.keep == Plane::Keep::below)) kept.push_back(simplex);
  } else {
    Simplex face = simplex;
    std::size_t count = 0;
    for (std::size_t i = 0; i <= simplex.dimensions; ++i) {
      if (heights[i] == 0) face.vertices[count++] = simplex.vertices[i];
    }
    if (is_split ? !is_below || count < simplex.dimensions : count == 0) return;
    face.dimensions = count - 1;
    face.is_shared |= !is_split && count <= simplex.dimensions;
    kept.push_back(face);
  }
}

class Clipper {
 public:
  Clipper(const Grid& mesh, const BoundingBox& box) : mesh_(mesh), weights_(mesh.nodes()) {
    const BoundingBox whole = bounding_box(mesh);
    for (std::size_t k = 0; k < mesh.dimensions(); ++k) {
      if (whole.is_flat(k)) continue;
      if (box.extent(k) == 0) {
        planes_.insert(planes_.begin(), section_plane(k, box.low[k], whole));
        is_section_ = true;
        if (dimensions_ > 0) --dimensions_;
        continue;
      }
      ++free_axes_;
      // Curved cells may bulge beyond their nodes, so a side at the last of those cuts nothing.
      if (box.low[k] > whole.low[k]) planes_.push_back({k, box.low[k], Plane::Keep::above});
      if (box.high[k] < whole.high[k]) planes_.push_back({k, box.high[k], Plane::Keep::below});
    }
  }

  std::vector<double> weights() && {
    for_each_piece(mesh_.cells, [&](std::size_t cell, std::size_t piece) {
      const Element element(mesh_, mesh_.cells, cell, piece);
      const BoundingBox bounds = element.bounds();
      cutting_.clear();
      for (const Plane& plane : planes_) {
        if (plane.keeps_none(bounds)) return;
        if (!plane.keeps_all(bounds)) cutting_.push_back(plane);
      }
      if (!cutting_.empty()) return clip(element, cell);
      if (counts(element.shape->dimensions))
        stencil(element, cell, quadrature_.weights(element, fan_normal(mesh_, cell)))
            .add_to(weights_);
    });
    add_shared();
    return std::move(weights_);
  }

 private:
  /// Rounding to single precision distorts an affine cell by less than this.
  static constexpr double kAffine = 1e-4;
  /// A cell is divided until its distortion over the square of its pieces a side is this small.
  static constexpr double kPieceDistortion = 4e-3;
  static constexpr double kMaxPieces = 8;

  struct SharedPiece {
    Simplex simplex;
    Stencil stencil;
    double sign;
    double sag;  ///< How far the element's own curve may lie from it.
  };

  /// Its tolerance is the same for all cells, so that neighbours agree, and swallows none of them.
  [[nodiscard]] Plane section_plane(std::size_t axis, double place,
                                    const BoundingBox& whole) const {
    Plane plane{axis, place, Plane::Keep::on, kSideMargin * whole.extent(axis)};
    double thinnest = BoundingBox::kFar;
    for_each_piece(mesh_.cells, [&](std::size_t cell, std::size_t piece) {
      const Element element(mesh_, mesh_.cells, cell, piece);
      const BoundingBox bounds = element.bounds();
      if (plane.keeps_none(bounds)) return;
      // A shell's cell that lies in the plane has no depth across it, yet it has a width.
      const auto tangents = element.at(kInsideEveryCell).tangents;
      double width = stretch(tangents, element.shape->dimensions);
      for (std::size_t k = 1; k < element.shape->dimensions; ++k) width /= bounds.longest_extent();
      thinnest = std::min(thinnest, std::max(bounds.extent(axis), width));
    });
    plane.tolerance = std::min(plane.tolerance, thinnest / 100);
    return plane;
  }

  /// Only the pieces with the most dimensions have any measure.
  bool counts(std::size_t dimensions) {
    if (dimensions > dimensions_ && dimensions <= free_axes_) {
      dimensions_ = dimensions;
      std::fill(weights_.begin(), weights_.end(), 0);
      shared_.clear();
    }
    return dimensions == dimensions_;
  }

  [[nodiscard]] Stencil stencil(const Element& element, std::size_t cell,
                                const ElementWeights& weights) const {
    Stencil result{element.shape->nodes(), element.nodes, weights};
    if (mesh_.cell_centred()) result.nodes.fill(static_cast<std::uint32_t>(cell));
    return result;
  }

  const std::vector<SimplexPoint>& rule(std::size_t dimensions, std::size_t s) {
    std::vector<SimplexPoint>& found = rules_[dimensions][s];
    if (found.empty()) found = simplex_rule(dimensions, s);
    return found;
  }

  /// How the shape functions are integrated over a piece.
  enum class Integrand {
    linear,    ///< As they are at the subdivision's points, and linear between.
    straight,  ///< Themselves, over the straight piece.
    mapped,    ///< Themselves, over the piece as the element bends it.
  };

  /// Adds the integrals over a piece of the subdivision's simplex that has these corners.
  void integrate(const Simplex& piece, const Element& element, const Subdivision& parts,
                 const std::array<std::size_t, 4>& corners, Integrand integrand, double factor,
                 ElementWeights& sums) {
    const CellShape& shape = *element.shape;
    const auto accumulate = [&](const ShapeValues& functions, double size) {
      for (std::size_t i = 0; i < shape.nodes(); ++i) sums[i] += factor * size * functions[i].value;
    };
    const auto reference = [&](const Vertex& vertex) {
      return parts.reference(corners, vertex.place);
    };
    const std::size_t dimensions = piece.dimensions;
    const double size = stretch(piece.edges(), dimensions);
    // Up to a quadratic tetrahedron's, shape functions are at most cubic; and all at most quintic.
    const bool is_cubic =
        shape.edges.empty() || (integrand == Integrand::straight && shape.nodes() <= 10);
    const std::size_t s = integrand == Integrand::linear ? 0 : is_cubic ? 1 : 2;
    for (const auto& [place, weight] : rule(dimensions, s)) {
      const Vertex point = piece.at(place);
      if (integrand == Integrand::linear) {
        for (std::size_t j = 0; j <= shape.dimensions; ++j)
          accumulate(parts.functions[corners[j]], weight * size * point.place[j]);
        continue;
      }
      const ShapeValues functions = shape.functions(reference(point));
      if (integrand == Integrand::straight) {
        accumulate(functions, weight * size);
        continue;
      }
      const auto tangents = element.tangents(functions);
      std::array<Position, 3> edges{};
      for (std::size_t i = 0; i < dimensions; ++i) {
        const Position step =
            difference(reference(piece.vertices[i + 1]), reference(piece.vertices[0]));
        for (std::size_t k = 0; k < 3; ++k) add_scaled(edges[i], step[k], tangents[k]);
      }
      accumulate(functions, weight * stretch(edges, dimensions));
    }
  }

  /// The element's points under a subdivision. A coordinate that all the nodes of a face share is
  /// kept to the last digit, so that the face is not split by a side that it lies in.
  void place_points(const Element& element, const Subdivision& parts) {
    points_.clear();
    for (const ShapeValues& functions : parts.functions) {
      const auto* nearest =
          std::max_element(functions.data(), functions.data() + element.shape->nodes(),
                           [](const auto& a, const auto& b) { return a.value < b.value; });
      const Position& origin = element.positions[nearest - functions.data()];
      Position offset{};
      for (std::size_t i = 0; i < element.shape->nodes(); ++i)
        add_scaled(offset, functions[i].value, difference(element.positions[i], origin));
      add_scaled(points_.emplace_back(origin), 1, offset);
    }
  }

  void clip(const Element& element, std::size_t cell) {
    const CellShape& shape = *element.shape;
    const bool is_linear = shape.edges.empty();
    const double distortion = is_linear && shape.is_simplex() ? 0 : quadrature_.distortion(element);
    const double side = std::clamp(std::sqrt(distortion / kPieceDistortion), 2.0, kMaxPieces);
    const std::size_t n = distortion < kAffine ? 1 : static_cast<std::size_t>(side);
    Subdivision& parts = subdivisions_.try_emplace({shape.type, n}, shape, n).first->second;
    // Linear pieces give a linear field exactly, though the element is not affine.
    const Integrand integrand =
        is_linear && (n > 1 || shape.is_simplex()) ? Integrand::linear : Integrand::straight;
    if (is_section_) {
      add_section(element, cell, parts, integrand, element.bulge() / static_cast<double>(n * n));
    } else {
      add_inside(element, cell, parts, integrand);
    }
  }

  /// Visits each simplex that has a size, with its bounds, and -1 if it is inverted or else 1.
  template <class Visitor>
  void for_each_simplex(const Element& element, std::size_t cell, Subdivision& parts,
                        const Visitor& visit) {
    const std::size_t dimensions = element.shape->dimensions;
    const auto facing = [&](const std::array<Position, 3>& edges) {
      const Position span = cross_product(edges[0], edges[1]);
      return dimensions == 3 ? Position{inner_product(span, edges[2])} : span;
    };
    Position forward = fan_normal(mesh_, cell);
    if (forward == Position{}) forward = facing(element.at(kInsideEveryCell).tangents);
    place_points(element, parts);
    for (Subdivision::Part& part : parts.simplices) {
      Simplex simplex{dimensions, {}};
      BoundingBox bounds;
      for (std::size_t i = 0; i <= dimensions; ++i) {
        bounds.include(simplex.vertices[i].position = points_[part.corners[i]]);
        simplex.vertices[i].place[i] = 1;
      }
      const auto edges = simplex.edges();
      if (!is_degenerate(edges, dimensions))
        visit(part, simplex, bounds, inner_product(forward, facing(edges)) < 0 ? -1.0 : 1.0);
    }
  }

  void add_inside(const Element& element, std::size_t cell, Subdivision& parts,
                  Integrand integrand) {
    const std::size_t nodes = element.shape->nodes();
    ElementWeights inside{};
    ElementWeights all{};
    const auto add_simplex = [&](Subdivision::Part& part, const Simplex& simplex,
                                 const BoundingBox& bounds, double sign) {
      const double size = stretch(simplex.edges(), simplex.dimensions);
      if (!part.integrals)
        integrate(simplex, element, parts, part.corners, integrand, 1 / size,
                  part.integrals.emplace());
      const auto holds = [&](const Plane& plane) { return plane.keeps_all(bounds); };
      const bool is_inside = std::all_of(cutting_.begin(), cutting_.end(), holds);
      for (std::size_t i = 0; i < nodes; ++i) {
        all[i] += sign * size * (*part.integrals)[i];
        if (is_inside) inside[i] += sign * size * (*part.integrals)[i];
      }
      if (is_inside) return;
      for (const Simplex& piece : pieces_of(simplex, bounds))
        integrate(piece, element, parts, part.corners, integrand, sign, inside);
    };
    for_each_simplex(element, cell, parts, add_simplex);
    const double size = std::reduce(all.begin(), all.end());
    if (size == 0) return;
    // What the straight pieces miss of the whole element is shared out by size.
    const double share = std::reduce(inside.begin(), inside.end()) / size;
    const ElementWeights whole = quadrature_.weights(element, fan_normal(mesh_, cell));
    for (std::size_t i = 0; i < nodes; ++i) inside[i] += share * (whole[i] - all[i]);
    stencil(element, cell, inside).add_to(weights_);
  }

  void add_section(const Element& element, std::size_t cell, Subdivision& parts, Integrand unbent,
                   double sag) {
    // Simplices collapse with a pyramid's apex, and leave gaps between the others once bent.
    const bool may_bend = !has_collapsed_edge(element);
    const auto add_simplex = [&](const Subdivision::Part& part, const Simplex& simplex,
                                 const BoundingBox& bounds, double sign) {
      for (const Simplex& piece : pieces_of(simplex, bounds)) {
        if (is_degenerate(piece.edges(), piece.dimensions) || !counts(piece.dimensions)) continue;
        const bool bends = may_bend && (piece.is_shared || !element.shape->edges.empty());
        ElementWeights own{};
        integrate(piece, element, parts, part.corners, bends ? Integrand::mapped : unbent, sign,
                  own);
        if (piece.is_shared) {
          shared_.push_back({piece, stencil(element, cell, own), sign, sag});
        } else {
          stencil(element, cell, own).add_to(weights_);
        }
      }
    };
    for_each_simplex(element, cell, parts, add_simplex);
  }

  static bool has_collapsed_edge(const Element& element) {
    const auto corners = std::span(element.positions).first(element.shape->corners);
    return corners.size() == 5 || std::any_of(corners.begin(), corners.end(), [&](const auto& p) {
             return std::count(corners.begin(), corners.end(), p) > 1;
           });
  }

  static bool is_degenerate(const std::array<Position, 3>& edges, std::size_t dimensions) {
    double squares = 1e-26;
    for (std::size_t i = 0; i < dimensions; ++i) squares *= inner_product(edges[i], edges[i]);
    const double size = stretch(edges, dimensions);
    return size * size <= squares;
  }

  const std::vector<Simplex>& pieces_of(const Simplex& whole, const BoundingBox& bounds) {
    pieces_.assign(1, whole);
    for (const Plane& plane : cutting_) {
      uncut_.swap(pieces_);
      pieces_.clear();
      if (plane.keeps_none(bounds)) break;
      for (const Simplex& piece : uncut_) cut(piece, plane, pieces_);
    }
    return pieces_;
  }

  /// Divides each shared piece by the number that cover it. They are matched by position, since the
  /// two sides of a face need not have the same nodes, nor be cut into the same triangles.
  void add_shared() {
    if (shared_.empty()) return;
    // Irrational shares keep the point off the edges of the other side's pieces.
    constexpr std::array<Barycentric, 3> kOffCentre{
        {{1}, {0.4142135624, 0.5857864376}, {0.2679491924, 0.4142135624, 0.3178372452}}};
    std::vector<MeshNode> points(shared_.size());
    for (std::uint32_t i = 0; i < points.size(); ++i)
      points[i] = {shared_[i].simplex.at(kOffCentre[dimensions_]).position, i};
    const PointTree tree(points);
    double margin = 0;
    for (const Plane& plane : planes_) margin += 2 * plane.tolerance;
    std::vector<double> covers(points.size(), 1);
    for (const MeshNode& own : points) {
      const SharedPiece& piece = shared_[own.index];
      double reach = (margin + piece.sag) * (margin + piece.sag);
      for (const Vertex& vertex : std::span(piece.simplex.vertices).first(dimensions_ + 1))
        reach = std::max(reach, squared_distance(vertex.position, own.position));
      tree.visit(own.position, reach, [&](const MeshNode& other) {
        const double slack = margin + piece.sag + shared_[other.index].sag;
        if (other.index != own.index && piece.simplex.holds(other.position, slack))
          ++covers[other.index];
      });
    }
    for (std::size_t i = 0; i < shared_.size(); ++i) {
      // An edge of a backward triangle that no other cell has lies within its own polygon's fan.
      if (shared_[i].sign > 0 || covers[i] > 1) shared_[i].stencil.add_to(weights_, 1 / covers[i]);
    }
  }

  const Grid& mesh_;
  std::vector<Plane> planes_, cutting_;
  bool is_section_ = false;
  std::size_t free_axes_ = 0;
  std::size_t dimensions_ = cell_dimensions(mesh_.cells);  ///< Of the pieces that count.
  std::vector<double> weights_;
  std::vector<SharedPiece> shared_;

  ElementQuadrature quadrature_;
  std::map<std::pair<CellType, std::size_t>, Subdivision> subdivisions_;
  std::array<std::array<std::vector<SimplexPoint>, 3>, 4> rules_;
  std::vector<Position> points_;
  std::vector<Simplex> pieces_, uncut_;
};

}  // namespace

std::vector<double> clipped_weights(const Grid& mesh, const BoundingBox& box) {
  return Clipper(mesh, box).weights();
}

std::vector<ReferenceSimplex> sides_within(const Element& element, const BoundingBox& box,
                                           double margin) {
  std::vector<Plane> planes;
  for (std::size_t k = 0; k < 3; ++k) {
    const bool is_section = box.extent(k) == 0;
    if (std::isfinite(box.low[k]))
      planes.push_back({k, box.low[k], is_section ? Plane::Keep::on : Plane::Keep::above, margin});
    if (std::isfinite(box.high[k]) && !is_section)
      planes.push_back({k, box.high[k], Plane::Keep::below});
  }
  const Subdivision parts(*element.shape, ElementQuadrature().distortion(element) < 1e-4 ? 1 : 6);
  std::vector<Position> points;
  points.reserve(parts.functions.size());
  for (const ShapeValues& functions : parts.functions)
    points.push_back(element.position(functions));
  std::vector<ReferenceSimplex> sides;
  std::vector<Simplex> pieces, uncut;
  for (const Plane& side : planes) {
    for (const Subdivision::Part& part : parts.simplices) {
      Simplex whole{element.shape->dimensions, {}};
      for (std::size_t i = 0; i <= whole.dimensions; ++i) {
        whole.vertices[i].position = points[part.corners[i]];
        whole.vertices[i].place[i] = 1;
      }
      pieces.clear();
      cut(whole, {side.axis, side.place, Plane::Keep::on, margin}, pieces);
      for (const Plane& plane : planes) {
        if (plane.axis == side.axis) continue;
        uncut.swap(pieces);
        pieces.clear();
        for (const Simplex& piece : uncut) cut(piece, plane, pieces);
      }
      for (const Simplex& piece : pieces) {
        ReferenceSimplex& own = sides.emplace_back(ReferenceSimplex{piece.dimensions});
        for (std::size_t i = 0; i <= piece.dimensions; ++i)
          own.references[i] = parts.reference(part.corners, piece.vertices[i].place);
      }
    }
  }
  return sides;
}

}  // namespace ifc
