#pragma once

#include <cstddef>
#include <span>

#include "ifc/model_info.hpp"

namespace ifc {

/// The channels that have a fit of their own: all but the derived ones.
std::size_t learned_channel_count(const ModelInfo& info);

/// The same for a field that holds just its components, and then itself.
DerivedChannel with_own_components(DerivedChannel derived);

/// Fills in one derived channel of a field, (channels, nodes), and of its deviations unless those
/// are null.
template <class Real>
void derive_channel(const DerivedChannel& derived, std::size_t nodes, Real* field,
                    Real* deviations);

/// Takes a field that starts with the learned channels, moves those to their places, and fills in
/// the rest of its `channels`.
template <class Real>
void complete_field(const ModelInfo& info, std::size_t channels, std::size_t nodes, Real* field,
                    Real* deviations);

/// Likewise for the slopes of the learned channels, given the whole `field` that they belong to.
void complete_slopes(const ModelInfo& info, std::span<const double> field, std::size_t nodes,
                     std::span<double> slopes);

}  // namespace ifc
