#pragma once

#include <span>
#include <vector>

#include "fit/prepare.hpp"

namespace ifc {

/// An eigensolver gives a mode either sign. This finds the channels whose runs follow the inputs
/// far better once some are negated, where the inputs do not tell which. Most of the finest runs
/// keep their signs. `runs` are those of the parts' rows.
std::vector<FreeSign> find_free_signs(std::span<const TrainingSet> parts,
                                      std::span<const PartFields> fields,
                                      std::span<const RunId> runs, std::size_t nodes);

}  // namespace ifc
