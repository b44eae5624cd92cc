#pragma once

#include "model/model_parts.hpp"

namespace ifc {

/// Keeps the named channels, and those that they are derived from.
void keep_channels(ModelParts& model, const std::vector<std::string>& names);

/// Replaces a solid by its boundary. Where values belong to cells, a face has that of its cell.
void keep_surface(ModelParts& model);

}  // namespace ifc
