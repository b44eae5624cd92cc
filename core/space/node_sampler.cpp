#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "space/mesh_sampler.hpp"
#include "space/mesh_stencil.hpp"

namespace ifc {
namespace {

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

std::unique_ptr<MeshSampler> sample_nodes(const Grid& mesh) {
  return std::make_unique<NodeSampler>(mesh);
}

}  // namespace ifc
