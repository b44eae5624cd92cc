#pragma once

#include <string>
#include <string_view>

namespace ifc::formats {

/// If the name or the first bytes are those of a solver's own format, throws an Error with the
/// command that converts it.
void refuse_solver_format(const std::string& path, std::string_view start);

}  // namespace ifc::formats
