#include <algorithm>
#include <cmath>

#include "space/mesh_sampler.hpp"
#include "space/plane_fit.hpp"

namespace ifc {
namespace {

class CellSampler final : public MeshSampler {
 public:
  explicit CellSampler(const Grid& mesh) : mesh_(mesh), locator_(mesh) {
    if (mesh.cell_centred()) list_cells_at_corners();
  }

  [[nodiscard]] Stencil at(const Position& query, Ask /*ask*/,
                           CellLocator::Guess guess) const override {
    const CellPoint point = locator_.locate(query, guess);
    return mesh_.cell_centred() ? plane_around(point, query) : Stencil(point);
  }

  [[nodiscard]] std::size_t max_nodes() const override {
    std::size_t most = mesh_.cell_centred() ? kMaxNeighbours : 0;
    for (const CellType type : mesh_.cells.types) most = std::max(most, find_shape(type)->nodes());
    return most;
  }

  [[nodiscard]] const CellLocator* locator() const override { return &locator_; }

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
    std::array<MeshNode, kMaxNeighbours> centres;
    std::array<Neighbour, kMaxNeighbours> nearest;
    std::size_t count = 0;
    for (const std::size_t corner : mesh_.cells.nodes_of(point.cell)) {
      for (std::size_t i = starts_[corner]; i < starts_[corner + 1]; ++i) {
        const MeshNode centre{node_position(mesh_, touching_[i]), touching_[i]};
        const auto is_same = [&](const MeshNode& other) { return other.index == centre.index; };
        if (std::any_of(centres.data(), centres.data() + count, is_same)) continue;
        const double square = squared_distance(centre.position, query);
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
    if (gain <= kMaxPlaneGain) return stencil;
    return {1, {static_cast<std::uint32_t>(point.cell)}, {1}, point.outside};
  }

  const Grid& mesh_;
  CellLocator locator_;
  /// The cells at corner i are touching_[starts_[i]] and on, up to those of the next.
  std::vector<std::uint32_t> starts_, touching_;
};

}  // namespace

std::unique_ptr<MeshSampler> sample_mesh(const Grid& mesh) {
  return mesh.cells.empty() ? sample_nodes(mesh) : std::make_unique<CellSampler>(mesh);
}

}  // namespace ifc
