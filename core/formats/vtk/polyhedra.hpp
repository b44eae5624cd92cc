#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc::formats::vtk {

/// Turns each polyhedron's list of faces into pyramids, and adds their apex to the mesh's nodes.
/// Returns whether they fill the polyhedra, as they do if each is closed and star-shaped.
bool fill_polyhedra(Grid& mesh);

/// The weights on the other nodes of a filled polyhedron that give the value at its apex: that of
/// the plane that fits them best.
std::vector<std::pair<std::uint32_t, double>> apex_weights(const Grid& mesh,
                                                           std::span<const std::uint32_t> nodes);

}  // namespace ifc::formats::vtk
