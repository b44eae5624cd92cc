#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "space/geometry.hpp"

namespace ifc {

struct MeshNode {
  Position position{};
  std::uint32_t index = 0;
};

struct Neighbour {
  const MeshNode* node = nullptr;
  double distance_squared = 0;
};

/// A k-d tree. Every branch keeps a tight box, so queries far from the nodes stay quick, and a node
/// may stand for something of some size, such as a cell.
class PointTree {
 public:
  explicit PointTree(std::vector<MeshNode> nodes);

  /// Lets each node stand for a box, given in the order of nodes(). Makes no heap allocation.
  void fit_to(std::span<const BoundingBox> boxes) { fit({1, 0, nodes_.size()}, boxes); }

  [[nodiscard]] const std::vector<MeshNode>& nodes() const { return nodes_; }
  /// Fills `nearest`, closest first. It must not be longer than nodes().
  void find(const Position& query, std::span<Neighbour> nearest) const;

  /// Calls `visitor` with each node whose squared distance may be at most `reach`, the nearer
  /// branches first. It may lower `reach` as it goes.
  template <class Visitor>
  void visit(const Position& query, const double& reach, const Visitor& visitor) const {
    visit({1, 0, nodes_.size()}, query, reach, visitor);
  }

  /// Calls visitor(first, end, chosen) for each leaf whose box holds some of the points, but for
  /// rounding. The leaf has those places in nodes(), and `chosen` are places in `points`.
  using LeafVisitor = std::function<void(std::size_t, std::size_t, std::span<const std::uint32_t>)>;
  void visit_leaves(std::span<const MeshNode> points, const LeafVisitor& visitor) const;

 private:
  static constexpr std::size_t kLeafNodes = 16;

  struct Branch {
    std::size_t number;
    std::size_t begin;
    std::size_t end;

    [[nodiscard]] bool is_leaf() const { return end - begin <= kLeafNodes; }
    [[nodiscard]] std::array<Branch, 2> halves() const {
      const std::size_t middle = (begin + end) / 2;
      return {{{2 * number, begin, middle}, {2 * number + 1, middle, end}}};
    }
  };

  void build(const Branch& branch);
  void fit(const Branch& branch, std::span<const BoundingBox> boxes);

  template <class Visitor>
  void visit(const Branch& branch, const Position& query, const double& reach,
             const Visitor& visitor) const {
    if (branch.is_leaf()) {
      for (std::size_t i = branch.begin; i < branch.end; ++i) visitor(nodes_[i]);
      return;
    }
    const auto halves = branch.halves();
    const std::array distances{boxes_[halves[0].number].distance_squared(query),
                               boxes_[halves[1].number].distance_squared(query)};
    const std::size_t closer = distances[1] < distances[0] ? 1 : 0;
    for (const std::size_t side : {closer, 1 - closer}) {
      if (distances[side] <= reach) visit(halves[side], query, reach, visitor);
    }
  }

  std::vector<MeshNode> nodes_;
  std::vector<BoundingBox> boxes_;  ///< By the number of the branch.
};

/// Reorders some of a mesh's nodes so that those near in space are mostly near in the list.
void sort_by_place(const Grid& mesh, std::span<std::uint32_t> nodes);

}  // namespace ifc
