#include "mesh/point_tree.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace ifc {
namespace {

constexpr std::size_t kLeafNodes = 16;

double distance_squared_to_box(const BoundingBox& box, const Position& query) {
  Position gap{};
  for (std::size_t k = 0; k < 3; ++k) {
    gap[k] = query[k] - std::min(std::max(query[k], box.low[k]), box.high[k]);
  }
  return inner_product(gap, gap);
}

}  // namespace

PointTree::PointTree(std::vector<MeshNode> nodes)
    : nodes_(std::move(nodes)), boxes_(2 * std::bit_ceil(nodes_.size() / kLeafNodes + 1)) {
  build(1, 0, nodes_.size());
}

void PointTree::build(std::size_t branch, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) boxes_[branch].include(nodes_[i].position);
  if (end - begin <= kLeafNodes) return;
  const std::size_t axis = boxes_[branch].longest_axis();
  const std::size_t middle = (begin + end) / 2;
  std::nth_element(
      nodes_.data() + begin, nodes_.data() + middle, nodes_.data() + end,
      [axis](const MeshNode& a, const MeshNode& b) { return a.position[axis] < b.position[axis]; });
  build(2 * branch, begin, middle);
  build(2 * branch + 1, middle, end);
}

void PointTree::find(const Position& query, std::span<Neighbour> nearest) const {
  std::fill(nearest.begin(), nearest.end(), Neighbour{nodes_.data(), BoundingBox::kFar});
  search(1, 0, nodes_.size(), query, nearest);
}

void PointTree::search(std::size_t branch, std::size_t begin, std::size_t end,
                       const Position& query, std::span<Neighbour> nearest) const {
  if (end - begin <= kLeafNodes) {
    for (std::size_t i = begin; i < end; ++i) {
      const Position gap = difference(nodes_[i].position, query);
      const Neighbour found{&nodes_[i], inner_product(gap, gap)};
      // Ties go to the lower index, so the answer does not depend on the standard library's split.
      const auto precedes = [&](const Neighbour& other) {
        return found.distance_squared < other.distance_squared ||
               (found.distance_squared == other.distance_squared &&
                found.node->index < other.node->index);
      };
      if (!precedes(nearest.back())) continue;
      std::size_t at = nearest.size() - 1;
      for (; at > 0 && precedes(nearest[at - 1]); --at) nearest[at] = nearest[at - 1];
      nearest[at] = found;
    }
    return;
  }
  const std::array bounds{begin, (begin + end) / 2, end};
  const std::array distances{distance_squared_to_box(boxes_[2 * branch], query),
                             distance_squared_to_box(boxes_[2 * branch + 1], query)};
  const std::size_t closer = distances[1] < distances[0] ? 1 : 0;
  for (const std::size_t side : {closer, 1 - closer}) {
    if (distances[side] <= nearest.back().distance_squared) {
      search(2 * branch + side, bounds[side], bounds[side + 1], query, nearest);
    }
  }
}

}  // namespace ifc
