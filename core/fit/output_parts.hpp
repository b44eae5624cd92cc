#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/runs.hpp"

namespace ifc {

/// Each part is fitted on its own, so there are at most this many.
inline constexpr std::size_t kMostParts = 32;

/// Divides a field, (channels, nodes), into the outputs that may be different quantities, and gives
/// the end of each part. These are the channels, or the stretches of an unnamed list of outputs.
std::vector<std::size_t> part_outputs(const Dataset& dataset, const Grid& finest,
                                      std::span<const RunId> runs);

}  // namespace ifc
