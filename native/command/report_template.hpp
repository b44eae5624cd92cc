#pragma once

#include <string_view>

namespace ifc::command {

/// The report page as the npm build made it, or nothing. The build writes the definition.
std::string_view report_template();

}  // namespace ifc::command
