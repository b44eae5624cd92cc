#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ifc/model_info.hpp"

namespace ifc {

/// "hole_radius (mm)" has the title "Hole radius" and the unit "mm". Whatever `stated` has under
/// exactly that name comes first.
Caption caption_of(std::string_view name, std::span<const Caption> stated = {});

/// "radius [mm]", for a table. A name that holds its unit stays as it is.
std::string heading_of(const Caption& caption);

/// " mm", to follow a number; or nothing.
std::string unit_suffix(const std::string& unit);

}  // namespace ifc
