#include "mesh/mesh_transfer.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "mesh/cell_locator.hpp"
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

/// Where the nodes of an output grid lie in the space of a mesh.
class TargetNodes {
 public:
  /// Throws an Error unless they are in the mesh's dimensions and units.
  TargetNodes(const Grid& from, const BoundingBox& box, const Grid& to, Centering centering)
      : to_(to),
        centering_(centering),
        axes_(spanned_axes(box, from.dimensions(), to)),
        window_(to.unstructured() ? bounding_box(to) : box) {
    if (axes_.size() != to.dimensions()) {
      fail("the mesh is ", from.dimensions(), "-dimensional and the output grid is ",
           to.dimensions(),
           "-dimensional; give one length or coordinate for each axis of the mesh");
    }
    for (std::size_t k = 0; k < to.extent.size() / 2; ++k) {
      window_.low[axes_[k]] = to.extent[2 * k];
      window_.high[axes_[k]] = to.extent[2 * k + 1];
    }
    if (box.low != box.high && !box.nearly_contains(window_, 1)) {
      fail(to.unstructured() ? "the coords span " : "the output grid spans ",
           describe(window_, from.dimensions()), ", far outside the mesh's ",
           describe(box, from.dimensions()), "; use the same units and origin");
    }
  }

  [[nodiscard]] Position position(std::size_t node) const {
    if (to_.unstructured()) return node_position(to_, node);
    Position position = window_.low;
    for (std::size_t k = axes_.size(); k-- > 0; node /= to_.shape[k]) {
      const std::size_t length = to_.shape[k];
      position[axes_[k]] +=
          window_.extent(axes_[k]) * axis_position(node % length, length, centering_);
    }
    return position;
  }

 private:
  const Grid& to_;
  Centering centering_;
  std::vector<std::size_t> axes_;
  BoundingBox window_;
};

class StencilTable final : public Transfer::Method {
 public:
  StencilTable(const Grid& from, const Grid& to, Centering centering) : sizes_(to.nodes()) {
    const BoundingBox box = bounding_box(from);
    const TargetNodes targets(from, box, to, centering);
    if (from.cells.empty()) {
      add_from_nodes(from, box, targets);
    } else {
      add_from_cells(from, targets);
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

  void add_from_nodes(const Grid& from, const BoundingBox& box, const TargetNodes& targets) {
    const UnitMesh mesh = roundest_unit_mesh(from, box);
    const std::size_t dimensions = from.dimensions();
    for (std::size_t node = 0; node < sizes_.size(); ++node) {
      const MeshStencil stencil =
          find_stencil(mesh.tree(), dimensions, mesh.place(targets.position(node)));
      sizes_[node] = static_cast<std::uint8_t>(stencil.size);
      for (std::size_t i = 0; i < stencil.size; ++i) {
        terms_.push_back({stencil.nodes[i]->index, stencil.weights[i]});
      }
    }
  }

  void add_from_cells(const Grid& from, const TargetNodes& targets) {
    const CellLocator locator(from);
    for (std::size_t node = 0; node < sizes_.size(); ++node) {
      const CellPoint point = locator.locate(targets.position(node));
      sizes_[node] = static_cast<std::uint8_t>(point.size);
      for (std::size_t i = 0; i < point.size; ++i)
        terms_.push_back({point.nodes[i], point.weights[i]});
    }
  }

  std::vector<std::uint8_t> sizes_;
  std::vector<Term> terms_;
};

}  // namespace

std::shared_ptr<const Transfer::Method> mesh_transfer(const Grid& from, const Grid& to,
                                                      Centering centering) {
  return std::make_shared<StencilTable>(from, to, centering);
}

}  // namespace ifc
