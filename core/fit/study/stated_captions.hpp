#pragma once

#include "ifc/model_info.hpp"

namespace ifc {

/// Gives a model its dataset's captions, under its own exact names, with those of a vector passed
/// on to its components. Adds a warning for one that names nothing, and throws an Error where a
/// name has two units.
void adopt_captions(const Dataset& dataset, ModelInfo& info);

}  // namespace ifc
