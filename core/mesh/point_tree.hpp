#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mesh/geometry.hpp"

namespace ifc {

struct MeshNode {
  Position position{};
  std::uint32_t index = 0;
};

struct Neighbour {
  const MeshNode* node = nullptr;
  double distance_squared = 0;
};

/// A k-d tree. Every branch keeps a tight box, so queries far from the nodes stay quick.
class PointTree {
 public:
  explicit PointTree(std::vector<MeshNode> nodes);

  [[nodiscard]] const std::vector<MeshNode>& nodes() const { return nodes_; }
  /// Fills `nearest`, closest first. It must not be longer than nodes().
  void find(const Position& query, std::span<Neighbour> nearest) const;

 private:
  void build(std::size_t branch, std::size_t begin, std::size_t end);
  void search(std::size_t branch, std::size_t begin, std::size_t end, const Position& query,
              std::span<Neighbour> nearest) const;

  std::vector<MeshNode> nodes_;
  std::vector<BoundingBox> boxes_;  ///< Branch b has the children 2b and 2b + 1.
};

}  // namespace ifc
