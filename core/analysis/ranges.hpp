#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/spaces.hpp"

namespace ifc {

// These throw an Error that says what was wanted.
double finite_number(std::string_view text);
std::size_t place_among(const std::vector<std::string>& names, const std::string& name,
                        const char* noun);
/// Reads "a=1..2", "a=1..1e3 log", "a=5+-0.1", "a=5+-2%" or "a=3".
InputInfo parse_range(std::string_view text);

/// A model's trained ranges, but for those that `texts` name.
std::vector<InputInfo> input_ranges(const ModelInfo& info, const std::vector<std::string>& texts);

}  // namespace ifc
