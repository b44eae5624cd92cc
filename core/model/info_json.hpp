#pragma once

#include <string_view>

#include "ifc/model_info.hpp"

namespace ifc {

/// The inverse of to_json(ModelInfo), but for what load_mesh() completes. Throws an Error unless
/// the result is consistent and within the limits.
ModelInfo parse_model_info(std::string_view text);

}  // namespace ifc
