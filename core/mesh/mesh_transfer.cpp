#include "mesh/mesh_transfer.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "mesh/mesh_stencil.hpp"
#include "support/message.hpp"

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

/// A regular grid's nodes over a box. Flat axes are skipped when the grid has too few axes.
Position position_in_box(const BoundingBox& box, const Grid& grid, std::size_t dimensions,
                         Centering centering, std::size_t node) {
  Position position = box.low;
  std::size_t axis = grid.shape.size();
  for (std::size_t k = dimensions; k-- > 0;) {
    if (grid.shape.size() < dimensions && box.is_flat(k)) continue;
    const std::size_t length = grid.shape[--axis];
    position[k] += box.extent(k) * axis_position(node % length, length, centering);
    node /= length;
  }
  return position;
}

void check_same_domain(const Grid& from, const BoundingBox& box, const Grid& to) {
  std::size_t wide_axes = 0;
  for (std::size_t k = 0; k < 3; ++k) wide_axes += box.is_flat(k) ? 0 : 1;
  if (to.dimensions() != from.dimensions() && (to.unstructured() || to.dimensions() != wide_axes)) {
    fail("the mesh is ", from.dimensions(), "-dimensional and the output grid is ", to.dimensions(),
         "-dimensional; give one length or coordinate for each axis of the mesh");
  }
  if (to.unstructured() && wide_axes > 0 && !box.nearly_contains(bounding_box(to), 1)) {
    fail("the coords span ", describe(bounding_box(to), to.dimensions()),
         ", far outside the mesh's ", describe(box, from.dimensions()),
         "; use the same units and origin");
  }
}

class StencilTable final : public Transfer::Method {
 public:
  StencilTable(const Grid& from, const Grid& to, Centering centering) : sizes_(to.nodes()) {
    const BoundingBox box = bounding_box(from);
    check_same_domain(from, box, to);
    const UnitMesh mesh = roundest_unit_mesh(from, box);
    const std::size_t dimensions = from.dimensions();
    for (std::size_t node = 0; node < sizes_.size(); ++node) {
      const Position position = to.unstructured()
                                    ? node_position(to, node)
                                    : position_in_box(box, to, dimensions, centering, node);
      const MeshStencil stencil = find_stencil(mesh.tree(), dimensions, mesh.place(position));
      sizes_[node] = static_cast<std::uint8_t>(stencil.size);
      for (std::size_t i = 0; i < stencil.size; ++i) {
        terms_.push_back({stencil.nodes[i]->index, stencil.weights[i]});
      }
    }
  }

  [[nodiscard]] std::size_t scratch_size() const override { return 0; }

  void apply(const double* source, double* target, double* /*scratch*/) const override {
    const Term* term = terms_.data();
    for (const std::uint8_t size : sizes_) {
      // Differences from the first node keep a constant field exact.
      const double first = source[term->node];
      double change = 0;
      for (std::size_t i = 1; i < size; ++i) {
        change += term[i].weight * (source[term[i].node] - first);
      }
      *target++ = first + change;
      term += size;
    }
  }

 private:
  struct Term {
    std::uint32_t node = 0;
    double weight = 0;
  };

  std::vector<std::uint8_t> sizes_;
  std::vector<Term> terms_;
};

}  // namespace

std::shared_ptr<const Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                      Centering centering) {
  return std::make_shared<StencilTable>(from, to, centering);
}

}  // namespace ifc
