#pragma once

#include <vector>

#include "ifc/model_info.hpp"

namespace ifc {

/// The magnitude of each vector among a dataset's channels, and the von Mises value of each stress.
/// One takes the place of a channel that has its values, whatever that is called.
std::vector<DerivedChannel> find_derived(const Dataset& dataset,
                                         std::span<const std::size_t> refuted = {});

/// Whether a field, (channels, nodes), bears one out.
bool holds_formula(const DerivedChannel& derived, std::span<const double> field,
                   std::size_t channels);

}  // namespace ifc
