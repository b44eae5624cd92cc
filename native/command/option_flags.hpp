#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>

#include "base/json.hpp"

namespace ifc::command {

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);

/// Adds a flag for each declared option. Those that are given go into `settings`, for
/// set_options().
template <class Options>
void add_option_flags(CLI::App& command, Json& settings);

}  // namespace ifc::command
