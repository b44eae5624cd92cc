#include "space/section.hpp"

#include <array>
#include <optional>

#include "space/boundary.hpp"
#include "space/cell_shape.hpp"

namespace ifc {
namespace {

using CutEdge = std::array<std::uint32_t, 2>;

/// Gathers the triangles of each cell as a fan: from the first crossing to that of every face.
class SectionBuilder {
 public:
  SectionBuilder(const Cells& cells, std::vector<double> heights)
      : cells_(cells), heights_(std::move(heights)) {}

  void add_cell(std::uint32_t cell) {
    const std::span<const std::uint32_t> nodes = cells_.nodes_of(cell);
    if (shape_ == nullptr || shape_->type != cells_.types[cell]) {
      shape_ = find_shape(cells_.types[cell]);
      faces_ = sides_of(cells_, cell);
    }
    std::size_t below = 0;
    for (std::size_t i = 0; i < shape_->corners; ++i) below += is_below(nodes[i]) ? 1 : 0;
    if (below == 0 || below == shape_->corners) return;

    std::optional<CutEdge> first;
    for (const std::vector<std::size_t>& face : faces_) {
      std::optional<CutEdge> previous;
      for (std::size_t i = 0; i < face.size(); ++i) {
        const std::optional<CutEdge> edge = crossing(nodes, face[i], face[(i + 1) % face.size()]);
        if (!edge) continue;
        if (!first) first = edge;
        if (previous && previous != first && edge != first)
          add_triangle({*first, *previous, *edge}, cell);
        previous = previous ? std::nullopt : edge;
      }
    }
  }

  Section result;

 private:
  [[nodiscard]] bool is_below(std::uint32_t point) const { return heights_[point] < 0; }

  /// From below to above. A quadratic edge is crossed in one of its halves.
  [[nodiscard]] std::optional<CutEdge> crossing(std::span<const std::uint32_t> nodes, std::size_t a,
                                                std::size_t b) const {
    if (is_below(nodes[a]) == is_below(nodes[b])) return {};
    CutEdge edge = is_below(nodes[a]) ? CutEdge{nodes[a], nodes[b]} : CutEdge{nodes[b], nodes[a]};
    if (const std::size_t middle = shape_->node_between(a, b); middle != 0) {
      edge[is_below(nodes[middle]) ? 0 : 1] = nodes[middle];
    }
    return edge;
  }

  void add_triangle(const std::array<CutEdge, 3>& corners, std::uint32_t cell) {
    for (const auto& [from, to] : corners) {
      result.from.push_back(from);
      result.to.push_back(to);
      result.shares.push_back(heights_[from] / (heights_[from] - heights_[to]));
    }
    result.owners.push_back(cell);
  }

  const Cells& cells_;
  std::vector<double> heights_;
  const CellShape* shape_ = nullptr;
  Sides faces_;
};

}  // namespace

Section section(const Cells& cells, std::span<const double> points, std::size_t axis,
                double place) {
  std::vector<double> heights(points.size() / 3);
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = points[3 * i + axis] - place;
  SectionBuilder builder(cells, std::move(heights));
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) builder.add_cell(cell);
  return std::move(builder.result);
}

}  // namespace ifc
