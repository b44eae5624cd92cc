#include "space/point_tree.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace ifc {

PointTree::PointTree(std::vector<MeshNode> nodes)
    : nodes_(std::move(nodes)), boxes_(2 * std::bit_ceil(nodes_.size() / kLeafNodes + 1)) {
  build({1, 0, nodes_.size()});
}

void PointTree::build(const Branch& branch) {
  BoundingBox box;
  for (std::size_t i = branch.begin; i < branch.end; ++i) box.include(nodes_[i].position);
  boxes_[branch.number] = box;
  if (branch.is_leaf()) return;
  const std::size_t axis = box.longest_axis();
  const auto halves = branch.halves();
  std::nth_element(
      nodes_.data() + branch.begin, nodes_.data() + halves[1].begin, nodes_.data() + branch.end,
      [axis](const MeshNode& a, const MeshNode& b) { return a.position[axis] < b.position[axis]; });
  for (const Branch& half : halves) build(half);
}

void PointTree::fit(const Branch& branch, std::span<const BoundingBox> boxes) {
  BoundingBox& box = boxes_[branch.number] = {};
  if (branch.is_leaf()) {
    for (std::size_t i = branch.begin; i < branch.end; ++i) box.include(boxes[i]);
    return;
  }
  for (const Branch& half : branch.halves()) {
    fit(half, boxes);
    box.include(boxes_[half.number]);
  }
}

void PointTree::find(const Position& query, std::span<Neighbour> nearest) const {
  std::fill(nearest.begin(), nearest.end(), Neighbour{nodes_.data(), BoundingBox::kFar});
  visit(query, nearest.back().distance_squared, [&](const MeshNode& node) {
    const Neighbour found{&node, squared_distance(node.position, query)};
    // Ties go to the lower index, so the answer does not depend on the standard library's split.
    const auto precedes = [&](const Neighbour& other) {
      return found.distance_squared < other.distance_squared ||
             (found.distance_squared == other.distance_squared && node.index < other.node->index);
    };
    if (!precedes(nearest.back())) return;
    std::size_t at = nearest.size() - 1;
    for (; at > 0 && precedes(nearest[at - 1]); --at) nearest[at] = nearest[at - 1];
    nearest[at] = found;
  });
}

}  // namespace ifc
