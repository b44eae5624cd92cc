#pragma once

#include <vector>

#include "ifc/model_info.hpp"

namespace ifc {

/// The magnitude of each vector among a dataset's channels, and the von Mises value of each stress.
/// One takes the place of a channel that has its values, whatever that is called.
std::vector<DerivedChannel> find_derived(const Dataset& dataset);

}  // namespace ifc
