#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "space/mesh_sampler.hpp"
#include "space/plane_fit.hpp"

namespace ifc {
namespace {

// With p = node - query, weights w err by about (sum |w| |p|^2 + kSlopeCost |sum w p|_1) f'' / 2.
// The convex weights that minimise this are those of the Delaunay simplex around the query, where
// there is one. That linear programme needs no triangulation, and has an answer for every query
// and for duplicate, collinear and coplanar nodes.

/// About 2 f' / f'' for the smoothest fields on a mesh of size 1.
constexpr double kSlopeCost = 8;
constexpr std::array<std::size_t, 3> kNeighbourCounts{4, 10, kMaxNeighbours};

/// The simplex method on that programme, in units of `length`. A column is a node, (p, 1), or the
/// slack along an axis, (+-e, 0); the right-hand side is (0, 0, 0, 1).
class DelaunaySearch {
 public:
  DelaunaySearch(const Position& query, double length, const MeshNode& nearest)
      : query_(query), length_(length) {
    const Column first = node_column(nearest);
    for (std::size_t k = 0; k < 3; ++k) {
      const double sign = first.entries[k] > 0 ? -1 : 1;
      basis_[k] = slack_column(k, sign);
      inverse_[k][k] = sign;
      inverse_[k][3] = std::abs(first.entries[k]);
    }
    basis_[3] = first;
    inverse_[3][3] = 1;
  }

  /// Optimises over `candidates` and the nodes already in use. Every iterate is feasible.
  void optimise(std::span<const Neighbour> candidates) {
    for (int pivots = 0; pivots < 50 && improve(candidates);) ++pivots;
  }

  /// Optimises over all nodes, while the circumcentre is within `reach` of the query. The node
  /// that gains most is the one nearest to that centre.
  void optimise(const PointTree& mesh, double reach) {
    for (int pivots = 0; pivots < 200; ++pivots) {
      const Row dual = prices();
      Position centre = query_;
      for (std::size_t k = 0; k < 3; ++k) {
        if (std::abs(dual[k]) * length_ / 2 > reach) return;
        centre[k] += dual[k] * length_ / 2;
      }
      std::array<Neighbour, 1> nearest{};
      mesh.find(centre, nearest);
      if (!improve(nearest)) return;
    }
  }

  [[nodiscard]] MeshStencil stencil() const {
    MeshStencil result;
    double total = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      if (basis_[i].node == nullptr || inverse_[i][3] <= 0) continue;
      result.add(basis_[i].node, inverse_[i][3]);
      total += inverse_[i][3];
    }
    for (std::size_t i = 0; i < result.size; ++i) result.weights[i] /= total;
    return result;
  }

 private:
  using Row = std::array<double, 4>;
  struct Column {
    Row entries{};
    double cost = 0;
    const MeshNode* node = nullptr;
  };

  static double dot(const Row& a, const Row& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
  }

  [[nodiscard]] Column node_column(const MeshNode& node) const {
    const Position p = difference(node.position, query_);
    const double unit = 1 / length_;
    return {{p[0] * unit, p[1] * unit, p[2] * unit, 1}, inner_product(p, p) * unit * unit, &node};
  }

  [[nodiscard]] Column slack_column(std::size_t axis, double sign) const {
    Column column{{}, kSlopeCost / length_};
    column.entries[axis] = sign;
    return column;
  }

  [[nodiscard]] Row prices() const {
    Row dual{};
    for (std::size_t i = 0; i < 4; ++i) {
      for (std::size_t k = 0; k < 4; ++k) dual[k] += basis_[i].cost * inverse_[i][k];
    }
    return dual;
  }

  bool improve(std::span<const Neighbour> candidates) {
    const Row dual = prices();
    Column entering;
    double best_gain = 0;
    const auto consider = [&](const Column& column) {
      const double gain = dot(dual, column.entries) - column.cost;
      if (gain > best_gain && gain > 1e-9 * (column.cost + std::abs(dual[3]))) {
        best_gain = gain;
        entering = column;
      }
    };
    for (const Neighbour& candidate : candidates) consider(node_column(*candidate.node));
    for (std::size_t k = 0; k < 3; ++k) consider(slack_column(k, dual[k] > 0 ? 1 : -1));
    return best_gain > 0 && exchange(entering);
  }

  bool exchange(const Column& entering) {
    Row direction{};
    std::size_t leaving = 4;
    double shortest = BoundingBox::kFar;
    for (std::size_t i = 0; i < 4; ++i) {
      direction[i] = dot(inverse_[i], entering.entries);
      if (direction[i] < 1e-9) continue;
      const double step = std::max(inverse_[i][3], 0.0) / direction[i];
      if (step < shortest) {
        shortest = step;
        leaving = i;
      }
    }
    if (leaving == 4) return false;
    for (double& entry : inverse_[leaving]) entry /= direction[leaving];
    inverse_[leaving][3] = shortest;
    for (std::size_t i = 0; i < 4; ++i) {
      if (i == leaving) continue;
      for (std::size_t k = 0; k < 4; ++k) inverse_[i][k] -= direction[i] * inverse_[leaving][k];
    }
    basis_[leaving] = entering;
    return true;
  }

  Position query_;
  double length_;
  std::array<Column, 4> basis_{};
  std::array<Row, 4> inverse_{};  ///< Its last column holds the weights.
};

struct StencilError {
  double gain = 0;
  double slope = 0;
  double curvature = 0;

  StencilError(const MeshStencil& stencil, const Position& query) {
    Position miss{};
    for (std::size_t i = 0; i < stencil.size; ++i) {
      const Position p = difference(stencil.nodes[i]->position, query);
      gain += std::abs(stencil.weights[i]);
      curvature += std::abs(stencil.weights[i]) * inner_product(p, p);
      add_scaled(miss, stencil.weights[i], p);
    }
    for (const double part : miss) slope += kSlopeCost * std::abs(part);
  }
};

/// The weights that give a field's value at `query`, to second order, from the nodes alone.
///
/// Inside the mesh they are those of the Delaunay simplex, which lies on the query's side of a hole
/// or slit. Just outside it, or just inside a hole, a plane through the nearest nodes is extended.
/// Further out they are convex, so that values stay bounded. A gap in a line may be a hole, or
/// follow samples that crowd up to a peak, so a plane reaches only the half step into it that a
/// cell's centre stands for. The mesh must be about 1 across.
MeshStencil find_stencil(const PointTree& mesh, std::size_t dimensions, const Position& query) {
  std::array<Neighbour, kMaxNeighbours> storage{};
  const auto nearest =
      std::span(storage).first(std::min(kNeighbourCounts[dimensions - 1], mesh.nodes().size()));
  mesh.find(query, nearest);
  if (nearest[0].distance_squared < 1e-30) return {1, {nearest[0].node}, {1}};

  const double area = nearest.back().distance_squared;
  const double radius = std::sqrt(area);
  DelaunaySearch search(query, radius, *nearest[0].node);
  search.optimise(nearest);
  const MeshStencil local = search.stencil();
  const StencilError local_error(local, query);
  if (local_error.slope <= 1e-3 * local_error.curvature) {
    search.optimise(mesh, 4 * radius);
    return search.stencil();
  }

  // The nearest nodes do not surround the query. A plane that is ill-conditioned gives NaN or a
  // large gain: the cells are stretched, or the query is far from the mesh.
  const MeshStencil plane = fit_plane(nearest, query);
  const StencilError plane_error(plane, query);
  const double step =
      nearest.size() > 1 ? nearest[1].node->position[0] - nearest[0].node->position[0] : 0;
  const bool is_in_gap = dimensions == 1 && query[0] > 0 && query[0] < 1 &&
                         4 * nearest[0].distance_squared > step * step;
  if (!is_in_gap && plane_error.gain <= kMaxPlaneGain && plane_error.slope <= 0.1 * area) {
    const bool plane_is_better =
        plane_error.slope + plane_error.curvature < local_error.slope + local_error.curvature;
    return plane_is_better ? plane : local;
  }
  search.optimise(mesh, BoundingBox::kFar);
  return search.stencil();
}

/// Whether the query is further from the nodes than their spacing explains: by about two cells.
bool lies_apart(const PointTree& mesh, std::size_t dimensions, const Position& query) {
  std::array<Neighbour, kMaxNeighbours> storage{};
  const auto nearest = std::span(storage).first(1);
  mesh.find(query, nearest);
  const auto [node, gap] = nearest[0];
  const auto around =
      std::span(storage).first(std::min(kNeighbourCounts[dimensions - 1], mesh.nodes().size()));
  mesh.find(node->position, around);
  if (gap <= around.back().distance_squared) return false;
  // Between rows of stretched cells that holds too, but there the next row back is as far away.
  for (double share = 1.0 / 3; share > 1e-3; share /= 2) {
    Position back = node->position;
    add_scaled(back, share, difference(node->position, query));
    mesh.find(back, nearest);
    if (4 * nearest[0].distance_squared < share * share * gap) return true;
  }
  return false;
}

/// A mesh, moved and scaled into the unit cube.
class UnitMesh {
 public:
  static constexpr std::size_t kNeighbours = 9;

  /// Stretching fills the cube along each axis; otherwise the mesh keeps its proportions.
  UnitMesh(const Grid& mesh, const BoundingBox& box, bool stretch)
      : origin_(box.low), scale_(scales(box, stretch)), tree_(nodes_of(mesh)) {}

  [[nodiscard]] const PointTree& tree() const { return tree_; }

  [[nodiscard]] Position place(Position position) const {
    for (std::size_t k = 0; k < 3; ++k) position[k] = (position[k] - origin_[k]) * scale_[k];
    return position;
  }

  /// From 0, where a node's neighbours lie along one axis, to 1, where they spread evenly.
  [[nodiscard]] double roundness(const Grid& mesh) const {
    double sum = 0;
    for (std::size_t i = 0; i < kSamples; ++i) {
      const auto node = static_cast<std::size_t>(std::uint64_t{2654435761U} * i % mesh.nodes());
      const Position centre = place(node_position(mesh, node));
      std::array<Neighbour, kNeighbours> nearest{};
      tree_.find(centre, nearest);
      BoundingBox around;
      for (const Neighbour& neighbour : nearest) around.include(neighbour.node->position);
      const double longest = around.longest_extent();
      double shortest = longest;
      for (std::size_t k = 0; k < 3; ++k) {
        if (scale_[k] > 0) shortest = std::min(shortest, around.extent(k));
      }
      if (longest > 0) sum += shortest / longest;
    }
    return sum / kSamples;
  }

 private:
  static constexpr std::size_t kSamples = 128;

  static Position scales(const BoundingBox& box, bool stretch) {
    Position scale{};
    for (std::size_t k = 0; k < 3; ++k) {
      if (!box.is_flat(k)) scale[k] = 1 / box.extent(stretch ? k : box.longest_axis());
    }
    return scale;
  }

  [[nodiscard]] std::vector<MeshNode> nodes_of(const Grid& mesh) const {
    std::vector<MeshNode> nodes(mesh.nodes());
    for (std::uint32_t i = 0; i < nodes.size(); ++i) nodes[i] = {place(node_position(mesh, i)), i};
    return nodes;
  }

  Position origin_;
  Position scale_;
  PointTree tree_;
};

/// A long beam's axes share a unit, while metres and microseconds do not. The cells tell which.
UnitMesh roundest_unit_mesh(const Grid& mesh, const BoundingBox& box) {
  UnitMesh kept(mesh, box, false);
  bool elongated = false;
  for (std::size_t k = 0; k < 3; ++k) {
    elongated |= !box.is_flat(k) && 2 * box.extent(k) < box.longest_extent();
  }
  if (!elongated || mesh.nodes() < UnitMesh::kNeighbours) return kept;
  UnitMesh stretched(mesh, box, true);
  const bool stretch = stretched.roundness(mesh) > kept.roundness(mesh) + 0.1;
  return std::move(stretch ? stretched : kept);
}

class NodeSampler final : public MeshSampler {
 public:
  explicit NodeSampler(const Grid& mesh)
      : unit_(roundest_unit_mesh(mesh, bounding_box(mesh))), dimensions_(mesh.dimensions()) {}

  [[nodiscard]] Stencil at(const Position& query, Ask ask,
                           CellLocator::Guess /*guess*/) const override {
    const Position place = unit_.place(query);
    const MeshStencil found = find_stencil(unit_.tree(), dimensions_, place);
    Stencil stencil;
    for (std::size_t i = 0; i < found.size; ++i)
      stencil.add(found.nodes[i]->index, found.weights[i]);
    stencil.outside = ask == Ask::whether_outside && lies_apart(unit_.tree(), dimensions_, place);
    return stencil;
  }

 private:
  UnitMesh unit_;
  std::size_t dimensions_;
};

}  // namespace

std::unique_ptr<MeshSampler> sample_nodes(const Grid& mesh) {
  return std::make_unique<NodeSampler>(mesh);
}

}  // namespace ifc
