#pragma once

#include <string>

#include "formats/arrays.hpp"

namespace ifc::command {

/// "0.3,-0.6" or "a=0.3,b=-0.6" as a table of one row.
Array parse_run(const std::string& text, const std::vector<InputInfo>& inputs);

/// "128x64"
formats::Shape parse_shape(const std::string& text);

}  // namespace ifc::command
