#include "space/point_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "space/clip.hpp"
#include "space/quadrature.hpp"
#include "space/simplex_cut.hpp"

namespace ifc {
namespace {

/// One way round for the edges of a plane, and for faces.
Position normal_at(const Grid& mesh, const Element& element, const ElementPoint& point) {
  const std::size_t dimensions = element.shape->dimensions;
  if (dimensions + 1 != mesh.dimensions()) return {};
  const auto& [along, across, unused] = point.tangents;
  const Position normal =
      dimensions == 2 ? cross_product(along, across) : Position{along[1], -along[0]};
  Position unit{};
  if (const double length = length_of(normal); length > 0) add_scaled(unit, 1 / length, normal);
  return unit;
}

/// Of a solid or a plane element, by Newton's steps from a reference point nearby.
ElementPoint point_at(const Element& element, Position reference, const Position& target) {
  constexpr int kSteps = 3;
  for (int step = 0; step < kSteps; ++step) {
    const ElementPoint point = element.at(reference);
    std::array<Position, 3> axes = point.tangents;
    if (element.shape->dimensions == 2) axes[2] = {0, 0, 1};
    const double volume = inner_product(axes[0], cross_product(axes[1], axes[2]));
    for (std::size_t k = 0; k < 3 && volume != 0; ++k) {
      reference[k] += inner_product(difference(target, point.position),
                                    cross_product(axes[(k + 1) % 3], axes[(k + 2) % 3])) /
                      volume;
    }
  }
  return element.at(reference);
}

class RuleBuilder {
 public:
  /// A section's plane is moved by `nudge` times the margin.
  RuleBuilder(const Grid& mesh, const BoundingBox& box, double nudge)
      : mesh_(mesh), is_turned_(is_axisymmetric(mesh)) {
    const BoundingBox whole = bounding_box(mesh);
    for (std::size_t k = 0; k < mesh.dimensions(); ++k) {
      const double margin = margins_[k] = kSideMargin * whole.extent(k);
      if (box.extent(k) == 0) {
        planes_.push_back({k, box.low[k] + nudge * margin, Plane::Keep::on});
        continue;
      }
      if (box.low[k] > whole.low[k]) planes_.push_back({k, box.low[k], Plane::Keep::above});
      if (box.high[k] < whole.high[k]) planes_.push_back({k, box.high[k], Plane::Keep::below});
    }
  }

  /// Those that a section crosses count only if it `crosses`.
  PointRule build(const MeshPart& part, bool crosses) && {
    for_each_piece(part.elements, [&](std::size_t k, std::size_t piece) {
      const Element element(mesh_, part.elements, k, piece);
      if (!find_cuts(element, crosses)) return;
      owner_ = part.owners[k];
      cuts_.empty() ? add_whole(element) : add_cut(element);
    });
    rule_.is_section = crosses;
    return std::move(rule_);
  }

 private:
  /// False if nothing of the element is left.
  bool find_cuts(const Element& element, bool crosses) {
    cuts_.clear();
    const BoundingBox bounds = planes_.empty() ? BoundingBox() : element.bounds();
    for (const Plane& plane : planes_) {
      const double margin = margins_[plane.axis];
      const double sign = plane.keep == Plane::Keep::below ? -1 : 1;
      const auto [low, high] = std::minmax({sign * (bounds.low[plane.axis] - plane.place),
                                            sign * (bounds.high[plane.axis] - plane.place)});
      if (low >= -margin && (high <= margin || !plane.is_section())) continue;
      if (plane.is_section() ? !crosses || low >= 0 || high <= 0 : high <= margin) return false;
      cuts_.push_back(plane);
    }
    return true;
  }

  void add(const Element& element, const ElementPoint& point, double weight) {
    for (std::size_t i = 0; i < (mesh_.cell_centred() ? 1 : element.shape->nodes()); ++i) {
      rule_.nodes.push_back(mesh_.cell_centred() ? owner_ : element.nodes[i]);
      rule_.shares.push_back(mesh_.cell_centred() ? 1 : point.functions[i].value);
    }
    rule_.add(weight * (is_turned_ ? circumference_at(mesh_, point.position) : 1), point.position,
              normal_at(mesh_, element, point));
  }

  void add_whole(const Element& element) {
    if (element.shape != ruled_) gauss_ = gauss_rule(*(ruled_ = element.shape));
    for (const auto& [reference, weight] : gauss_) {
      const ElementPoint point = element.at(reference);
      add(element, point, weight * stretch(point.tangents, element.shape->dimensions));
    }
  }

  void add_cut(const Element& element) {
    const Subdivision& parts = subdivisions_.of(element).parts;
    place_points(element, parts, points_);
    for (const Subdivision::Corners& corners : parts.simplices) {
      pieces_.assign(1, {element.shape->dimensions, {}});
      for (std::size_t i = 0; i <= element.shape->dimensions; ++i) {
        pieces_[0].vertices[i].position = points_[corners[i]];
        pieces_[0].vertices[i].place[i] = 1;
      }
      std::size_t dimensions = element.shape->dimensions;
      for (const Plane& plane : cuts_) {
        cut_pieces(pieces_, plane, scratch_);
        dimensions -= plane.is_section() ? 1 : 0;
      }
      for (const CutSimplex& piece : pieces_) {
        if (piece.dimensions == dimensions) add_piece(element, parts, corners, piece);
      }
    }
  }

  /// A piece of a cell that fills its space keeps to the cut. One of a side follows the side's
  /// curve.
  void add_piece(const Element& element, const Subdivision& parts,
                 const Subdivision::Corners& corners, const CutSimplex& piece) {
    constexpr std::array kSimplicesInCube{1.0, 1.0, 2.0, 6.0};
    std::vector<SimplexPoint>& rule = simplex_rules_[piece.dimensions];
    if (rule.empty())
      rule = piece.dimensions == 0 ? std::vector<SimplexPoint>{{{1}, 1}}
                                   : simplex_rule(piece.dimensions, 2);
    const bool fills = element.shape->dimensions == mesh_.dimensions() && mesh_.dimensions() > 1;
    const Position origin = parts.reference(corners, piece.vertices[0].place);
    for (const auto& [shares, weight] : rule) {
      const CutVertex own = piece.at(shares);
      const Position reference = parts.reference(corners, own.place);
      const ElementPoint point =
          fills ? point_at(element, reference, own.position) : element.at(reference);
      std::array<Position, 3> edges = fills ? piece.edges() : std::array<Position, 3>{};
      for (std::size_t i = 0; i < piece.dimensions && !fills; ++i) {
        const Position edge =
            difference(parts.reference(corners, piece.vertices[i + 1].place), origin);
        for (std::size_t k = 0; k < element.shape->dimensions; ++k)
          add_scaled(edges[i], edge[k], point.tangents[k]);
      }
      add(element, point,
          weight * stretch(edges, piece.dimensions) / kSimplicesInCube[piece.dimensions] *
              (piece.is_shared ? 0.5 : 1));
    }
  }

  const Grid& mesh_;
  bool is_turned_;
  Position margins_{};
  std::vector<Plane> planes_, cuts_;
  std::uint32_t owner_ = 0;
  const CellShape* ruled_ = nullptr;
  std::vector<GaussPoint> gauss_;
  std::array<std::vector<SimplexPoint>, 4> simplex_rules_;
  Subdivisions subdivisions_;
  std::vector<Position> points_;
  std::vector<CutSimplex> pieces_, scratch_;
  PointRule rule_;
};

BoundingBox with_margin(const Grid& mesh, BoundingBox box) {
  const BoundingBox whole = bounding_box(mesh);
  for (std::size_t k = 0; k < box.low.size(); ++k) {
    box.low[k] -= kSideMargin * whole.extent(k);
    box.high[k] += kSideMargin * whole.extent(k);
  }
  return box;
}

bool are_ends(const MeshPart& part) { return part.elements.types.at(0) == CellType::vertex; }

/// The end of a line faces away from its cell.
PointRule end_points(const Grid& mesh, const MeshPart& part, const BoundingBox& box) {
  const BoundingBox wide = with_margin(mesh, box);
  const auto at = [&](std::size_t point) {
    return position_in(mesh.points(), mesh.dimensions(), point);
  };
  PointRule rule;
  for (std::size_t k = 0; k < part.owners.size(); ++k) {
    const Position position = at(part.elements.nodes[k]);
    if (wide.distance_squared(position) > 0) continue;
    const auto ends = mesh.cells.nodes_of(part.owners[k]);
    rule.nodes.push_back(mesh.cell_centred() ? part.owners[k] : part.elements.nodes[k]);
    rule.shares.push_back(1);
    rule.add(is_axisymmetric(mesh) ? circumference_at(mesh, position) : 1, position,
             {std::copysign(1.0, 2 * position[0] - at(ends[0])[0] - at(ends[1])[0])});
  }
  return rule;
}

double size_of(const PointRule& rule) {
  return std::reduce(rule.weights.begin(), rule.weights.end());
}

}  // namespace

void PointRule::add(double weight, const Position& position, const Position& normal) {
  weights.push_back(weight);
  positions.push_back(position);
  normals.push_back(normal);
  ends.push_back(static_cast<std::uint32_t>(nodes.size()));
}

void PointRule::read(const double* field, std::span<double> values) const {
  for (std::size_t k = 0, i = 0; k < size(); ++k) {
    for (values[k] = 0; i < ends[k]; ++i) values[k] += shares[i] * field[nodes[i]];
  }
}

void PointRule::add_node_weights(std::span<double> sums) const {
  for (std::size_t k = 0, i = 0; k < size(); ++k) {
    for (; i < ends[k]; ++i) sums[nodes[i]] += weights[k] * shares[i];
  }
}

double circumference_at(const Grid& mesh, const Position& position) {
  return 2 * std::numbers::pi * std::abs(position[radial_axis(mesh)]);
}

/// A section that runs between cells is the mean of those just before and just after it. At a wall
/// or a step it is the larger.
PointRule gauss_points(const Grid& mesh, const MeshPart& part, const BoundingBox& box) {
  constexpr double kNudge = 0.2;
  if (are_ends(part)) return end_points(mesh, part, box);
  PointRule whole = RuleBuilder(mesh, box, 0).build(part, false);
  const bool is_flat = box.extent(0) == 0 || box.extent(1) == 0 || box.extent(2) == 0;
  if (whole.size() > 0 || !is_flat) return whole;
  PointRule before = RuleBuilder(mesh, box, -kNudge).build(part, true);
  PointRule after = RuleBuilder(mesh, box, kNudge).build(part, true);
  if (size_of(after) < 0.999 * size_of(before)) return before;
  if (size_of(before) < 0.999 * size_of(after)) return after;
  for (std::size_t k = 0, i = 0; k < after.size(); ++k) {
    for (; i < after.ends[k]; ++i) {
      before.nodes.push_back(after.nodes[i]);
      before.shares.push_back(after.shares[i]);
    }
    before.add(after.weights[k], after.positions[k], after.normals[k]);
  }
  for (double& weight : before.weights) weight /= 2;
  return before;
}

PointRule node_points(const Grid& mesh, const MeshPart& part, const BoundingBox& box) {
  if (are_ends(part)) return end_points(mesh, part, box);
  const BoundingBox wide = with_margin(mesh, box);
  PointRule rule;
  for_each_piece(part.elements, [&](std::size_t k, std::size_t piece) {
    const Element element(mesh, part.elements, k, piece);
    const std::size_t count = element.shape->nodes();
    const Position normal = normal_at(mesh, element, element.at(kInsideEveryCell));
    Position centre{};
    for (std::size_t i = 0; i < count; ++i)
      add_scaled(centre, 1 / static_cast<double>(count), element.positions[i]);
    for (std::size_t i = 0; i < (mesh.cell_centred() ? 1 : count); ++i) {
      const Position& position = mesh.cell_centred() ? centre : element.positions[i];
      if (wide.distance_squared(position) > 0) continue;
      rule.nodes.push_back(mesh.cell_centred() ? part.owners[k] : element.nodes[i]);
      rule.shares.push_back(1);
      rule.add(0, position, normal);
    }
  });
  return rule;
}

}  // namespace ifc
