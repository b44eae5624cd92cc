#pragma once

#include <span>

#include "morph/strain.hpp"

namespace ifc::morph {

/// Moves those nodes to the nearest points of a face or a curve, and returns the longest move. Flat
/// facets of a curved face are first bent as their neighbours suggest, or the part would shrink.
double settle_on(const Grid& part, std::span<const std::uint32_t> nodes, Points& positions);

}  // namespace ifc::morph
