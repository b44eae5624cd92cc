#pragma once

#include <string>
#include <vector>

#include "ifc/model_info.hpp"

namespace ifc {

/// The model's channels, and then the derived ones that its runs lacked.
std::vector<std::string> all_channels(const ModelInfo& info);

/// The place of a name among those. Throws an Error that lists them.
std::size_t find_channel(const ModelInfo& info, const std::string& name);

/// The place of a channel that has a fit of its own, among those that have.
std::size_t learned_place(const ModelInfo& info, std::size_t channel);

/// Null for a channel that has a fit of its own.
const DerivedChannel* derivation_of(const ModelInfo& info, std::size_t channel);

}  // namespace ifc
