#pragma once

#include <span>

#include "space/element.hpp"
#include "space/point_tree.hpp"

namespace ifc {

using MeshStencil = NodeWeights<const MeshNode*>;

/// The most that extending a plane may amplify the nodes' values: sum |w|.
inline constexpr double kMaxPlaneGain = 6;

/// The least-squares plane with weights 1 / distance^4, read at the query. The nearest node comes
/// first, and must not lie on it.
MeshStencil fit_plane(std::span<const Neighbour> nearest, const Position& query);

}  // namespace ifc
