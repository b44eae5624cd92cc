#include "space/point_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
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

void PointTree::visit_leaves(std::span<const MeshNode> points, const LeafVisitor& visitor) const {
  const double margin = 1e-6 * boxes_[1].longest_extent() / std::cbrt(nodes_.size());
  // The points in each branch on the way down follow those in the branch above.
  std::vector<std::uint32_t> lists(points.size());
  std::iota(lists.begin(), lists.end(), 0);
  const auto descend = [&](const auto& self, const Branch& branch, std::size_t first,
                           std::size_t end) -> void {
    if (first == end) return;
    if (branch.is_leaf()) return visitor(branch.begin, branch.end, {&lists[first], end - first});
    lists.resize(std::max(lists.size(), 2 * end - first));
    for (const Branch& half : branch.halves()) {
      BoundingBox box = boxes_[half.number];
      add_scaled(box.low, -margin, {1, 1, 1});
      add_scaled(box.high, margin, {1, 1, 1});
      std::size_t next = end;
      for (std::size_t j = first; j < end; ++j) {
        const Position& p = points[lists[next] = lists[j]].position;
        const auto excess = [&](std::size_t k) {
          return std::max(box.low[k] - p[k], p[k] - box.high[k]);
        };
        next += static_cast<std::size_t>(std::max(std::max(excess(0), excess(1)), excess(2)) <= 0);
      }
      self(self, half, end, next);
    }
  };
  descend(descend, {1, 0, nodes_.size()}, 0, points.size());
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

void sort_by_place(const Grid& mesh, std::span<std::uint32_t> nodes) {
  std::vector<MeshNode> places;
  places.reserve(nodes.size());
  for (const std::uint32_t node : nodes) places.push_back({node_position(mesh, node), node});
  const PointTree tree(std::move(places));
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = tree.nodes()[i].index;
}

}  // namespace ifc
