#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "space/point_tree.hpp"

namespace ifc {

/// Weights on a few nodes, which sum to 1.
struct MeshStencil {
  static constexpr std::size_t kCapacity = 20;
  /// The most that extending a plane may amplify the nodes' values: sum |w|.
  static constexpr double kMaxGain = 6;
  std::size_t size = 0;
  std::array<const MeshNode*, kCapacity> nodes{};
  std::array<double, kCapacity> weights{};

  void add(const MeshNode* node, double weight) {
    nodes[size] = node;
    weights[size++] = weight;
  }
};

/// The weights that give a field's value at `query`, to second order, from the nodes alone.
///
/// Inside the mesh they are those of the Delaunay simplex, which lies on the query's side of a hole
/// or slit. Just outside it, or just inside a hole, a plane through the nearest nodes is extended.
/// Further out they are convex, so that values stay bounded. The mesh must be about 1 across.
MeshStencil find_stencil(const PointTree& mesh, std::size_t dimensions, const Position& query);

/// The least-squares plane with weights 1 / distance^4, read at the query. The nearest node comes
/// first, and must not lie on it.
MeshStencil fit_plane(std::span<const Neighbour> nearest, const Position& query);

/// Whether the query is further from the nodes than their spacing explains: by about two cells.
bool lies_apart(const PointTree& mesh, std::size_t dimensions, const Position& query);

}  // namespace ifc
