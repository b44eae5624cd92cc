#pragma once

#include <string>
#include <vector>

#include "data/input_space.hpp"
#include "ifc/dataset.hpp"

namespace ifc {

/// Throws an Error if a level agrees with the next only after an input or a channel is converted to
/// other units. A level that is merely unlike the rest passes. Returns what it had to assume.
std::vector<std::string> require_same_units(const Dataset& dataset, const InputSpace& space);

/// Throws an Error if the labels are given as a resolution, and the runs show an element size.
void require_meshes_refine(const Dataset& dataset);

}  // namespace ifc
