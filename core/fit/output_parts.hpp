#pragma once

#include <cstddef>
#include <vector>

#include "fit/prepare.hpp"

namespace ifc {

/// The end of each group of outputs that may be a quantity of its own: a channel, or part of a
/// list.
std::vector<std::size_t> part_outputs(const Dataset& dataset, const PreparedStudy& study);

}  // namespace ifc
