#include "mesh/cell_locator.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/element.hpp"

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
  constexpr int kMostSteps = 16;
  double size = 0;
  for (std::size_t i = 0; i < element.shape->corners; ++i) {
    size += inner_product(element.positions[i], element.positions[i]);
  }
  for (int steps = 0;; ++steps) {
    ElementPoint point = element.at(reference);
    if (inner_product(point.position, point.position) <= 1e-28 * size) {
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
    const Position move = difference(next, reference);
    if (steps == kMostSteps || !(inner_product(move, move) > 1e-26)) return point;
    reference = next;
  }
}

/// Sets the weights of the origin from the element's point nearest to it.
void set_weights(CellPoint& found, const Element& element, const ElementPoint& point) {
  constexpr double kLargestChange = 2;  // In sum |w|: one length beyond the end of a line.
  const Position beyond =
      FreeDirections(point, element.shape->dimensions).least_squares_step(point.position);
  found.size = element.shape->nodes();
  found.nodes = element.nodes;
  double change = 0;
  for (std::size_t i = 0; i < found.size; ++i) {
    found.weights[i] = inner_product(point.functions[i].slope, beyond);
    change += std::abs(found.weights[i]);
  }
  const double share = kLargestChange / std::max(change, kLargestChange);
  for (std::size_t i = 0; i < found.size; ++i) {
    found.weights[i] = point.functions[i].value + share * found.weights[i];
  }
}

/// Whether the straight triangle or tetrahedron on these corners holds the query, and its
/// barycentric coordinates there.
bool weigh_corners(const Grid& mesh, std::size_t dimensions, const std::uint32_t* corners,
                   const Position& query, Stencil& stencil) {
  constexpr double kRounding = 1e-13;
  // A triangle is taken for a tetrahedron with its apex over the query.
  std::array<Position, 4> p{{{}, {}, {}, {0, 0, 1}}};
  for (std::size_t i = 0; i <= dimensions; ++i) {
    p[i] = difference(position_in(mesh.points(), dimensions, corners[i]), query);
  }
  const Position front = cross_product(p[0], p[1]);
  const Position back = cross_product(p[2], p[3]);
  const std::array volumes{inner_product(p[1], back), -inner_product(p[0], back),
                           inner_product(p[3], front), -inner_product(p[2], front)};
  const double unit = 1 / (volumes[0] + volumes[1] + volumes[2] + volumes[3]);
  for (std::size_t i = 0; i <= dimensions; ++i) {
    if (!(std::abs(volumes[i] * unit - 0.5) <= 0.5 + kRounding)) return false;
  }
  for (std::size_t i = 0; i <= dimensions; ++i) stencil.add(corners[i], volumes[i] * unit);
  return true;
}

}  // namespace

CellLocator::CellLocator(const Grid& mesh)
    : mesh_(mesh), tree_(list_pieces()), boxes_(pieces_.size()) {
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
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    const auto [cell, piece] = pieces_[tree_.nodes()[i].index];
    boxes_[i] = Element(mesh_, mesh_.cells, cell, piece).bounds();
  }
  tree_.fit_to(boxes_);
}

CellPoint CellLocator::locate(const Position& query) const {
  const std::size_t dimensions = mesh_.dimensions();
  CellPoint found;
  double reach = 0;  // The squared distance of the boxes that are worth a look; below 0, none.
  const auto consider = [&](const MeshNode& node) {
    if (boxes_[&node - tree_.nodes().data()].distance_squared(query) > reach) return;
    const auto [cell, piece] = pieces_[node.index];
    const CellShape& shape = *find_shape(mesh_.cells.types[cell]);
    if (reach == 0 && shape.is_simplex() && shape.dimensions == dimensions && dimensions > 1 &&
        shape.type != CellType::polygon) {
      // What lies only in the bulge of a curved cell is found by the second search.
      Stencil straight;
      if (!weigh_corners(mesh_, dimensions, mesh_.cells.nodes_of(cell).data(), query, straight))
        return;
      if (shape.edges.empty()) {
        found = {straight, cell, 0};
        reach = -1;
        return;
      }
    }
    const Element element(mesh_, mesh_.cells, cell, piece, query);
    // The walls count only afterwards: the way through a thin, bent cell may lead outside it.
    Position unbounded = kInsideEveryCell;
    descend(element, unbounded, 0);
    Position reference = kInsideEveryCell;
    const unsigned walls = element.shape->walls();
    const bool outside = advance(reference, difference(unbounded, reference), walls).share < 0.999;
    if (outside && reach == 0) return;
    const ElementPoint point = descend(element, reference, walls);
    const double distance = std::sqrt(inner_product(point.position, point.position));
    if (found.size > 0 && !(distance < found.distance)) return;
    found.cell = cell;
    found.distance = distance;
    set_weights(found, element, point);
    const BoundingBox box = element.bounds();
    found.outside = distance > kCellsOutside * box.extent(box.longest_axis());
    reach = distance == 0 ? -1 : std::min(reach, distance * distance);
  };
  // Most points are inside, and then only the boxes around them matter.
  tree_.visit(query, reach, consider);
  if (reach < 0) return found;
  reach = found.distance * found.distance;
  tree_.visit(query, reach, consider);
  return found;
}

}  // namespace ifc
