#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ifc::formats {

/// Rewrites what OpenFOAM's probes and function objects write, with their bracketed vectors and
/// tensors, as a plain table with a name for each column. Lines keep their numbers, for messages.
/// Gives nothing for other text.
std::optional<std::string> from_openfoam(std::string_view text);

}  // namespace ifc::formats
