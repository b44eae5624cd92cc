#pragma once

#include <vector>

#include "morph/extension.hpp"
#include "morph/skin.hpp"

namespace ifc::morph {

/// For each node of a boundary, in how many directions it is flat: 2 on a plane, 1 along a straight
/// edge, and 0 at a corner or where it is curved.
std::vector<std::uint8_t> count_flat_directions(const Skin& skin);

/// The boundary's nodes may move in that many of their flattest directions, and the others freely.
std::vector<Freedom> sliding(const Grid& mesh, const Skin& skin,
                             std::span<const std::uint8_t> flat);

}  // namespace ifc::morph
