#pragma once

#include <string_view>
#include <vector>

#include "ifc/model_info.hpp"

namespace ifc {

/// The inverse of to_json(ModelInfo), given the coords that it leaves out. Throws an Error unless
/// the result is consistent and within the limits.
ModelInfo parse_model_info(std::string_view text, std::vector<double> coords = {});

}  // namespace ifc
