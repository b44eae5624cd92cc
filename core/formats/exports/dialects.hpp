#pragma once

#include <string>
#include <string_view>

namespace ifc::formats {

/// Rewrites what OpenFOAM's probes and function objects, Fluent's XY plots and Abaqus's reports put
/// around their numbers as a plain header. Other text comes back as it is.
std::string to_plain_table(std::string text);

/// If the name or the first bytes are those of a solver's own format, throws an Error with the
/// command that converts it.
void refuse_solver_format(const std::string& path, std::string_view start);

}  // namespace ifc::formats
