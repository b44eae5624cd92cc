#include <algorithm>
#include <cmath>
#include <vector>

#include <cstdint>
#include <utility>
#include "space/cell_locator.hpp"
#include "space/mesh_sampler.hpp"
#include "space/mesh_stencil.hpp"

namespace ifc {
namespace {

class CellSampler final : public MeshSampler {
 public:
  explicit CellSampler(const Grid& mesh) : mesh_(mesh), locator_(mesh) {
    if (mesh.cell_centred()) list_cells_at_corners();
  }

  [[nodiscard]] Stencil at(const Position& query, Ask /*ask*/) const override {
    const CellPoint point = locator_.locate(query);
    return mesh_.cell_centred() ? plane_around(point, query) : Stencil(point);
  }

  [[nodiscard]] std::size_t max_nodes() const override {
    std::size_t most = mesh_.cell_centred() ? MeshStencil::kCapacity : 0;
    for (const CellType type : mesh_.cells.types) most = std::max(most, find_shape(type)->nodes());
    return most;
  }

  void follow_mesh() override { locator_.follow_mesh(); }

 private:
  void list_cells_at_corners() {
    const Cells& cells = mesh_.cells;
    starts_ = std::vector<std::uint32_t>(mesh_.point_count() + 1);
    for (const std::size_t corner : cells.nodes) ++starts_[corner];
    for (std::size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    touching_ = std::vector<std::uint32_t>(cells.nodes.size());
    for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
      for (const std::size_t corner : cells.nodes_of(cell)) touching_[--starts_[corner]] = cell;
    }
  }

  [[nodiscard]] Stencil plane_around(const CellPoint& point, const Position& query) const {
    std::array<MeshNode, MeshStencil::kCapacity> centres;
    std::array<Neighbour, MeshStencil::kCapacity> nearest;
    std::size_t count = 0;
    for (const std::size_t corner : mesh_.cells.nodes_of(point.cell)) {
      for (std::size_t i = starts_[corner]; i < starts_[corner + 1]; ++i) {
        const MeshNode centre{node_position(mesh_, touching_[i]), touching_[i]};
        const auto is_same = [&](const MeshNode& other) { return other.index == centre.index; };
        if (std::any_of(centres.data(), centres.data() + count, is_same)) continue;
        const Position gap = difference(centre.position, query);
        const double square = inner_product(gap, gap);
        if (count < centres.size()) {
          nearest[count] = {&centres[count], BoundingBox::kFar};
          ++count;
        }
        // It takes the place of the furthest.
        std::size_t at = count - 1;
        if (square >= nearest[at].distance_squared) continue;
        MeshNode& place = centres[nearest[at].node - centres.data()] = centre;
        for (; at > 0 && square < nearest[at - 1].distance_squared; --at) {
          nearest[at] = nearest[at - 1];
        }
        nearest[at] = {&place, square};
      }
    }
    Stencil stencil{.outside = point.outside};
    const MeshStencil plane = fit_plane(std::span(nearest).first(count), query);
    double gain = 0;
    for (std::size_t i = 0; i < plane.size; ++i) {
      stencil.add(plane.nodes[i]->index, plane.weights[i]);
      gain += std::abs(plane.weights[i]);
    }
    // The gain is NaN at a cell's centre, and large far from it.
    if (gain <= MeshStencil::kMaxGain) return stencil;
    return {1, {static_cast<std::uint32_t>(point.cell)}, {1}, point.outside};
  }

  const Grid& mesh_;
  CellLocator locator_;
  /// The cells at corner i are touching_[starts_[i]] and on, up to those of the next.
  std::vector<std::uint32_t> starts_, touching_;
};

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
      const double longest = around.extent(around.longest_axis());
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
    elongated |= !box.is_flat(k) && 2 * box.extent(k) < box.extent(box.longest_axis());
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

  [[nodiscard]] Stencil at(const Position& query, Ask ask) const override {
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

std::unique_ptr<MeshSampler> sample_cells(const Grid& mesh) {
  return std::make_unique<CellSampler>(mesh);
}

std::unique_ptr<MeshSampler> sample_nodes(const Grid& mesh) {
  return std::make_unique<NodeSampler>(mesh);
}

}  // namespace ifc
