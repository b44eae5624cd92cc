#include "space/cell_locator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ifc {
namespace {

/// A point on a curved wall lies up to this many cells' lengths beyond straight cells.
constexpr double kCellsOutside = 0.125;

/// The ways in which a point of an element may still move, in reference coordinates and in space.
class FreeDirections {
 public:
  FreeDirections(const ElementPoint& point, std::size_t dimensions)
      : count_(dimensions), images_(point.tangents) {}

  /// The reference step that shortens `miss` most. Gram-Schmidt keeps thin cells
  /// accurate, and drops a direction in which the element has collapsed.
  Position least_squares_step(Position miss) {
    Position step{};
    for (std::size_t i = 0; i < count_; ++i) {
      const double length = inner_product(images_[i], images_[i]);
      if (!(length > 0)) continue;
      const double share = -inner_product(images_[i], miss) / length;
      add_scaled(step, share, directions_[i]);
      add_scaled(miss, share, images_[i]);
      for (std::size_t j = i + 1; j < count_; ++j) {
        combine(j, -inner_product(images_[i], images_[j]) / length, i);
      }
    }
    return step;
  }

  /// Keeps the directions along a wall with this slope, which one of them must cross.
  void follow_wall(const Position& slope) {
    const auto crossing = [&](std::size_t i) { return inner_product(slope, directions_[i]); };
    const std::size_t last = --count_;
    for (std::size_t i = 0; i < last; ++i) {
      if (std::abs(crossing(i)) <= std::abs(crossing(last))) continue;
      std::swap(directions_[i], directions_[last]);
      std::swap(images_[i], images_[last]);
    }
    for (std::size_t i = 0; i < last; ++i) combine(i, -crossing(i) / crossing(last), last);
  }

 private:
  void combine(std::size_t into, double factor, std::size_t from) {
    const double before = inner_product(images_[into], images_[into]);
    add_scaled(directions_[into], factor, directions_[from]);
    add_scaled(images_[into], factor, images_[from]);
    if (inner_product(images_[into], images_[into]) < 1e-28 * before) images_[into] = {};
  }

  std::size_t count_;
  std::array<Position, 3> directions_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<Position, 3> images_;
};

struct Advance {
  double share = 1;          ///< Of the step.
  std::size_t met = kWalls;  ///< The wall that stopped it, if any.
};

/// Moves `reference` by `step`, or up to the first of `walls` in its way.
Advance advance(Position& reference, const Position& step, unsigned walls) {
  Advance went;
  for (std::size_t wall = 0; wall < kWalls; ++wall) {
    if ((walls >> wall & 1U) == 0) continue;
    const ShapeValue room = wall_value(wall, reference);
    const double approach = -inner_product(room.slope, step);
    const double gap = std::max(room.value, 0.0);
    if (went.share * approach > gap + 1e-15) went = {gap / approach, wall};
  }
  add_scaled(reference, went.share, step);
  return went;
}

/// Gauss-Newton steps towards the origin, which slide along those of `walls` that they meet.
/// The position comes out as zero if it is the origin but for rounding.
ElementPoint descend(const Element& element, Position& reference, unsigned walls) {
  constexpr int kMaxSteps = 16;
  double size = 0;
  for (std::size_t i = 0; i < element.shape->corners; ++i) {
    size += inner_product(element.positions[i], element.positions[i]);
  }
  double last_square = BoundingBox::kFar;
  for (int steps = 0;; ++steps) {
    ElementPoint point = element.at(reference);
    const double square = inner_product(point.position, point.position);
    if (square <= 1e-28 * size) {
      point.position = {};
      return point;
    }
    FreeDirections free(point, element.shape->dimensions);
    Position miss = point.position;
    Position next = reference;
    for (unsigned left = walls;;) {
      const Position step = free.least_squares_step(miss);
      const auto [share, met] = advance(next, step, left);
      if (met == kWalls) break;
      for (std::size_t k = 0; k < 3; ++k) add_scaled(miss, share * step[k], point.tangents[k]);
      free.follow_wall(wall_value(met, next).slope);
      left &= ~(1U << met);
    }
    if (walls == 0 && element.shape->corners == 5 && next[2] != 1) {
      // A pyramid's map is smooth in r (1 - t), s (1 - t) and t, so go straight in those.
      const double widening = (1 - reference[2]) / (1 - next[2]);
      for (std::size_t k = 0; k < 2; ++k) next[k] += (widening - 1) * (next[k] - reference[k]);
    }
    // Steps may diverge outside the cell, but must stay finite.
    for (double& coordinate : next) coordinate = std::clamp(coordinate, -1e3, 1e3);
    // Beside a curved wall the last digits come slowly, and change nothing.
    const double enough = square > 0.99 * last_square ? 1e-10 : 1e-26;
    if (steps == kMaxSteps || !(squared_distance(next, reference) > enough)) return point;
    last_square = square;
    reference = next;
  }
}

/// Sets the weights of the origin from the element's point nearest to it.
void set_weights(CellPoint& found, const Element& element, const ElementPoint& point) {
  constexpr double kMaxChange = 2;  // In sum |w|: one length beyond the end of a line.
  const Position beyond =
      FreeDirections(point, element.shape->dimensions).least_squares_step(point.position);
  found.size = element.shape->nodes();
  found.nodes = element.nodes;
  double change = 0;
  for (std::size_t i = 0; i < found.size; ++i) {
    found.weights[i] = inner_product(point.functions[i].slope, beyond);
    change += std::abs(found.weights[i]);
  }
  const double share = kMaxChange / std::max(change, kMaxChange);
  for (std::size_t i = 0; i < found.size; ++i) {
    found.weights[i] = point.functions[i].value + share * found.weights[i];
  }
}

/// A point's place in the straight triangle or tetrahedron on a cell's corners. A triangle may lie
/// in space.
class StraightSimplex {
 public:
  StraightSimplex(const Grid& mesh, std::size_t space, std::size_t dimensions,
                  std::span<const std::uint32_t> nodes, const Position& query)
      : dimensions_(dimensions) {
    const auto corner = [&](std::size_t i) { return position_in(mesh.points(), space, nodes[i]); };
    const Position first = corner(0);
    const Position a = difference(corner(1), first);
    const Position b = difference(corner(2), first);
    const Position normal = cross_product(a, b);
    const Position c = dimensions == 3 ? difference(corner(3), first) : normal;
    const Position offset = difference(query, first);
    unit_ = 1 / inner_product(normal, c);
    across_[1] = cross_product(b, c);
    across_[2] = cross_product(c, a);
    across_[3] = normal;
    for (std::size_t k = 1; k < 4; ++k) weights_[k] = unit_ * inner_product(across_[k], offset);
    if (dimensions == 2) height_ = std::exchange(weights_[3], 0);
    weights_[0] = 1 - weights_[1] - weights_[2] - weights_[3];
  }

  /// The barycentric coordinates.
  [[nodiscard]] double weight(std::size_t corner) const { return weights_[corner]; }
  [[nodiscard]] Position reference() const { return {weights_[1], weights_[2], weights_[3]}; }
  /// Whether it lies in the simplex, or square over the triangle.
  [[nodiscard]] bool holds_point() const {
    constexpr double kRounding = -1e-13;
    return weights_[0] >= kRounding && weights_[1] >= kRounding && weights_[2] >= kRounding &&
           weights_[3] >= kRounding;
  }
  /// Whether it is in the triangle's plane, but for rounding. Always for a tetrahedron.
  [[nodiscard]] bool is_level() const {
    const double square = height_ * height_;
    return square * square <= 1e-52 * std::abs(unit_);
  }
  /// At most its distance: that beyond the furthest of the sides' planes.
  [[nodiscard]] double gap() const {
    Position first = across_[1];
    add_scaled(first, 1, across_[2]);
    if (dimensions_ == 3) add_scaled(first, 1, across_[3]);
    double square = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      const Position& across = i == 0 ? first : across_[i];
      const double depth = std::min(weights_[i], 0.0);
      square = std::max(square, depth * depth / inner_product(across, across));
    }
    return std::sqrt(square / (unit_ * unit_) + (dimensions_ == 2 ? height_ * height_ / unit_ : 0));
  }

 private:
  std::size_t dimensions_;
  double unit_;
  double height_ = 0;  ///< In lengths of the normal.
  std::array<double, 4> weights_{};
  std::array<Position, 4> across_;  ///< Times the unit, the slope of each weight but the first.
};

bool has_straight_simplex(const CellShape& shape) {
  return shape.is_simplex() && shape.dimensions > 1 && shape.type != CellType::polygon &&
         shape.centres.empty();
}

/// Sets the weights of a point in a simplex whose edges are straight.
void weigh_straight(CellPoint& found, const CellShape& shape, std::span<const std::uint32_t> nodes,
                    const StraightSimplex& place) {
  found.size = 0;
  found.outside = false;
  for (std::size_t i = 0, corners = shape.dimensions == 3 ? 4 : 3; i < corners; ++i) {
    const double weight = place.weight(i);
    found.add(nodes[i], shape.edges.empty() ? weight : weight * (2 * weight - 1));
  }
  for (std::size_t i = shape.corners; i < nodes.size(); ++i) {
    found.add(nodes[i],
              4 * place.weight(shape.edge_end(i, 0)) * place.weight(shape.edge_end(i, 1)));
  }
  found.distance = 0;
}

/// Takes the element's point nearest to the origin, if that is nearer than what was found; and with
/// `only_inside`, only if the element holds the origin. The search starts at `unbounded`.
void try_element(CellPoint& found, const Element& element, std::size_t cell, Position unbounded,
                 bool only_inside) {
  // The walls count only afterwards: the way through a thin, bent cell may lead outside it.
  ElementPoint point = descend(element, unbounded, 0);
  Position reference = kInsideEveryCell;
  const unsigned walls = element.shape->walls();
  const Advance went = advance(reference, difference(unbounded, reference), walls);
  if (went.share < 0.999 && only_inside) return;
  if (went.met < kWalls || point.position != Position{}) point = descend(element, reference, walls);
  const double distance = length_of(point.position);
  if (found.size > 0 && !(distance < found.distance)) return;
  found.cell = cell;
  found.distance = distance;
  set_weights(found, element, point);
  found.outside = distance > 0 && distance > kCellsOutside * element.bounds().longest_extent();
}

}  // namespace

CellLocator::CellLocator(const Grid& mesh)
    : mesh_(mesh), tree_(list_pieces()), boxes_(pieces_.size()) {
  std::vector<Piece> listed(pieces_.size());
  listed.swap(pieces_);
  for (std::size_t i = 0; i < listed.size(); ++i) pieces_[i] = listed[tree_.nodes()[i].index];
  follow_mesh();
}

std::vector<MeshNode> CellLocator::list_pieces() {
  const Cells& cells = mesh_.cells;
  const std::size_t dimensions = mesh_.dimensions();
  std::size_t count = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) count += element_count(cells, cell);
  pieces_ = std::vector<Piece>(count);
  std::vector<MeshNode> nodes(count);
  for (std::uint32_t cell = 0, i = 0; i < count; ++cell) {
    const auto own = cells.nodes_of(cell);
    Position centre{};
    for (const std::size_t node : own) {
      add_scaled(centre, 1 / static_cast<double>(own.size()),
                 position_in(mesh_.points(), dimensions, node));
    }
    for (std::uint32_t piece = 0; piece < element_count(cells, cell); ++piece, ++i) {
      pieces_[i] = {cell, piece};
      nodes[i] = {centre, i};
    }
  }
  return nodes;
}

void CellLocator::follow_mesh() {
  // Less is what saving the middle of a straight edge in single precision leaves.
  constexpr double kMinBulge = 3e-5;
  is_straight_ = true;
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    Piece& own = pieces_[i];
    const Element element(mesh_, mesh_.cells, own.cell, own.piece);
    const BoundingBox& box = boxes_[i] = element.bounds();
    const double bulge = element.shape->edges.empty() ? 0 : element.bulge();
    own.bulge = bulge > kMinBulge * box.longest_extent() ? bulge : 0;
    is_straight_ &= own.bulge == 0;
  }
  tree_.fit_to(boxes_);
}

CellPoint CellLocator::locate(const Position& query, Guess guess) const {
  const std::size_t dimensions = mesh_.dimensions();
  CellPoint found;
  // Most points are inside, and then only the boxes around them matter. For the others, the cell
  // that may be nearest is tried first, since that rules out most of the rest.
  enum class Search { inside, likeliest, nearest } search = Search::inside;
  double reach = 0;  // The squared distance of the cells that are worth a look; below 0, none.
  std::size_t likeliest = 0;
  double least = -1;  // No cell is nearer than this, squared.
  const auto consider = [&](std::size_t i, double square) {
    const Piece& own = pieces_[i];
    const CellShape& shape = *find_shape(mesh_.cells.types[own.cell]);
    Position start = kInsideEveryCell;
    if (has_straight_simplex(shape)) {
      const auto nodes = mesh_.cells.nodes_of(own.cell);
      const StraightSimplex place(mesh_, dimensions, shape.dimensions, nodes, query);
      if (place.holds_point() && own.bulge == 0 && place.is_level()) {
        found.cell = own.cell;
        weigh_straight(found, shape, nodes, place);
        reach = -1;
        return;
      }
      if (place.holds_point()) {
        start = place.reference();
      } else if (search == Search::inside) {
        // What lies only in the bulge of a curved cell is found by the later searches.
        return;
      }
      if (search != Search::inside) {
        const double gap = std::max(place.gap() - (search == Search::nearest ? own.bulge : 0), 0.0);
        square = std::max(square, gap * gap);
      }
    }
    if (square > reach) return;
    if (search == Search::likeliest) {
      if (square < reach) likeliest = i;
      reach = square;
      return;
    }
    try_element(found, Element(mesh_, mesh_.cells, own.cell, own.piece, query), own.cell, start,
                search == Search::inside);
    if (search == Search::nearest) reach = std::min(reach, found.distance * found.distance);
    if (found.distance == 0) reach = -1;
  };
  const auto visit = [&](Search next) {
    search = next;
    if (search != Search::inside) reach = BoundingBox::kFar;
    if (search == Search::nearest) consider(likeliest, 0);
    if (reach <= least) return;
    tree_.visit(query, reach, [&](const MeshNode& node) {
      const auto i = static_cast<std::size_t>(&node - tree_.nodes().data());
      const double square = boxes_[i].distance_squared(query);
      if (square <= reach && (search != Search::nearest || i != likeliest)) consider(i, square);
    });
  };
  if (guess == kNoGuess) {
    visit(Search::inside);
    if (reach >= 0) visit(Search::likeliest);
    if (is_straight_) least = reach * (1 + 1e-12);
  } else {
    likeliest = static_cast<std::size_t>(guess);
  }
  if (reach >= 0) visit(Search::nearest);
  return found;
}

}  // namespace ifc
