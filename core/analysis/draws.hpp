#pragma once

#include "model/chain.hpp"
#include "numerics/random.hpp"

namespace ifc {

/// Fills each row of `result`, (channels, nodes), with a draw from the posterior at some nodes.
/// `chain` is on the model's own grid, and has just decoded one run, to `frame` and `decoded`. Of
/// the learned channels, only `channels` are drawn: the rest keep their means.
void draw(Chain& chain, const Frame& frame, ConstView decoded, const Places& channels,
          const Places& nodes, Random& random, View result);

}  // namespace ifc
