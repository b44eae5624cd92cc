#pragma once

#include <string>
#include <vector>

#include "ifc/evaluate.hpp"
#include "support/json.hpp"

namespace ifc {

/// {"overall": metrics, "channels": [metrics, with "name" where the channels have names]}
Json errors_json(const ErrorMetrics& overall, const std::vector<ErrorMetrics>& channels,
                 const std::vector<std::string>& names);

}  // namespace ifc
