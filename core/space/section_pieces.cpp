#include "space/section_pieces.hpp"

#include <algorithm>
#include <cmath>

#include "space/point_tree.hpp"
#include "space/quadrature.hpp"
#include "space/simplex_cut.hpp"

namespace ifc {

class SectionPieces::State {
 public:
  explicit State(const Grid& mesh) : mesh_(mesh) {}

  void start(std::span<double> weights, std::span<const Plane> planes, std::size_t fewest,
             std::size_t most) {
    weights_ = weights;
    planes_ = planes;
    dimensions_ = fewest;
    free_axes_ = most;
    shared_.clear();
  }

  void add(std::size_t cell, std::size_t piece) {
    Element element(mesh_, mesh_.cells, cell, piece);
    const CellShape& shape = *element.shape;
    const auto [parts, n] = subdivisions_.of(element);
    settle_nodes(element, n > 1);
    // Linear pieces give a linear field exactly, though the element is not affine.
    const bool is_linear = shape.edges.empty() && (n > 1 || shape.is_simplex());
    const Cut cut{element, cell, parts, is_linear ? Integrand::linear : Integrand::straight,
                  element.bulge() / static_cast<double>(n * n),
                  // Simplices collapse with a pyramid's apex, and leave gaps once they are bent.
                  !has_collapsed_edge(element)};
    const auto facing = [&](const std::array<Position, 3>& edges) {
      const Position span = cross_product(edges[0], edges[1]);
      return shape.dimensions == 3 ? Position{inner_product(span, edges[2])} : span;
    };
    const Position forward = shape.type == CellType::polygon
                                 ? cell_normal(mesh_, mesh_.cells, cell)
                                 : facing(element.at(kInsideEveryCell).tangents);
    place_points(element, parts, points_);
    find_misses();
    for (const Subdivision::Corners& corners : parts.simplices) {
      if ((misses_[corners[0]] & misses_[corners[1]] & misses_[corners[2]] & misses_[corners[3]]) !=
          0)
        continue;
      CutSimplex simplex{shape.dimensions, {}};
      for (std::size_t i = 0; i <= shape.dimensions; ++i) {
        simplex.vertices[i].position = points_[corners[i]];
        simplex.vertices[i].place[i] = 1;
      }
      const auto edges = simplex.edges();
      if (!is_degenerate(edges, shape.dimensions))
        add_simplex(cut, corners, simplex, inner_product(forward, facing(edges)) < 0 ? -1 : 1);
    }
  }

  std::size_t finish() {
    add_shared();
    return dimensions_;
  }

 private:
  using Sums = std::array<double, kMaxElementNodes>;

  struct SharedPiece {
    CutSimplex simplex;
    Stencil stencil;
    double sign;
    double sag;  ///< How far the element's own curve may lie from it.
  };

  bool counts(std::size_t dimensions) {
    if (dimensions > dimensions_ && dimensions <= free_axes_) {
      dimensions_ = dimensions;
      std::fill(weights_.begin(), weights_.end(), 0);
      shared_.clear();
    }
    return dimensions == dimensions_;
  }

  [[nodiscard]] Stencil stencil(const Element& element, std::size_t cell,
                                const Sums& weights) const {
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
  void integrate(const CutSimplex& piece, const Element& element, const Subdivision& parts,
                 const Subdivision::Corners& corners, Integrand integrand, double factor,
                 Sums& sums) {
    const CellShape& shape = *element.shape;
    const auto accumulate = [&](const ShapeValues& functions, double size) {
      for (std::size_t i = 0; i < shape.nodes(); ++i) sums[i] += factor * size * functions[i].value;
    };
    const auto reference = [&](const CutVertex& vertex) {
      return parts.reference(corners, vertex.place);
    };
    const std::size_t dimensions = piece.dimensions;
    const double size = stretch(piece.edges(), dimensions);
    if (dimensions == 2) factor /= 2;
    const bool is_bent = integrand == Integrand::mapped && !shape.edges.empty();
    const std::size_t s = integrand == Integrand::linear
                              ? 0
                              : std::max<std::size_t>(is_bent ? 2 : 0, exact_rule_for(shape));
    for (const auto& [place, weight] : rule(dimensions, s)) {
      const CutVertex point = piece.at(place);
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

  /// An element, and how its pieces are treated.
  struct Cut {
    const Element& element;
    std::size_t cell;
    const Subdivision& parts;
    Integrand unbent;
    double sag;
    bool may_bend;
  };

  /// Puts the nodes that are on a section exactly there. The points that divide an element come
  /// near it only by chance, so they get no more tolerance than for rounding.
  void settle_nodes(Element& element, bool is_divided) {
    constexpr double kRoundingShare = 1e-7;
    cutting_.assign(planes_.begin(), planes_.end());
    for (Plane& plane : cutting_) {
      for (Position& position : std::span(element.positions).first(element.shape->nodes())) {
        if (plane.height(position[plane.axis]) == 0) position[plane.axis] = plane.place;
      }
      if (is_divided) plane.tolerance *= kRoundingShare;
    }
  }

  /// For each point, a bit for each side of a plane that it lies on, and that the plane drops.
  void find_misses() {
    misses_.assign(points_.size(), 0);
    for (std::size_t k = 0; k < planes_.size(); ++k) {
      const Plane& plane = cutting_[k];
      for (std::size_t i = 0; i < points_.size(); ++i) {
        const double height = plane.height(points_[i][plane.axis]);
        if (height > 0 && plane.keep != Plane::Keep::above) misses_[i] |= 1U << 2 * k;
        if (height < 0 && plane.keep != Plane::Keep::below) misses_[i] |= 2U << 2 * k;
      }
    }
  }

  void add_simplex(const Cut& cut, const Subdivision::Corners& corners, const CutSimplex& simplex,
                   double sign) {
    BoundingBox bounds;
    for (std::size_t i = 0; i <= simplex.dimensions; ++i)
      bounds.include(simplex.vertices[i].position);
    pieces_.assign(1, simplex);
    for (const Plane& plane : cutting_) {
      if (plane.keeps_none(bounds)) return;
      if (plane.is_section() || !plane.keeps_all(bounds)) cut_pieces(pieces_, plane, uncut_);
    }
    const Element& element = cut.element;
    for (const CutSimplex& piece : pieces_) {
      if (is_degenerate(piece.edges(), piece.dimensions) || !counts(piece.dimensions)) continue;
      const bool bends = cut.may_bend && (piece.is_shared || !element.shape->edges.empty());
      Sums own{};
      integrate(piece, element, cut.parts, corners, bends ? Integrand::mapped : cut.unbent, sign,
                own);
      if (piece.is_shared) {
        shared_.push_back({piece, stencil(element, cut.cell, own), sign, cut.sag});
      } else {
        stencil(element, cut.cell, own).add_to(weights_);
      }
    }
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
      for (const CutVertex& vertex : std::span(piece.simplex.vertices).first(dimensions_ + 1))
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
  std::span<double> weights_;
  std::span<const Plane> planes_;
  std::vector<Plane> cutting_;  ///< The same, as the current element meets them.
  std::size_t free_axes_ = 0;
  std::size_t dimensions_ = 0;  ///< Of the pieces that count.
  std::vector<SharedPiece> shared_;

  Subdivisions subdivisions_;
  std::array<std::array<std::vector<SimplexPoint>, 4>, 4> rules_;
  std::vector<Position> points_;
  std::vector<unsigned> misses_;
  std::vector<CutSimplex> pieces_, uncut_;
};

SectionPieces::SectionPieces(const Grid& mesh) : state_(std::make_unique<State>(mesh)) {}
SectionPieces::~SectionPieces() = default;

void SectionPieces::start(std::span<double> weights, std::span<const Plane> planes,
                          std::size_t fewest, std::size_t most) {
  state_->start(weights, planes, fewest, most);
}

void SectionPieces::add(std::size_t cell, std::size_t piece) { state_->add(cell, piece); }

std::size_t SectionPieces::finish() { return state_->finish(); }

}  // namespace ifc
