#pragma once

#include "commands.hpp"

namespace ifc::command {

/// Validates with a progress bar, and prints the notes.
Validation run_validation(const Dataset& dataset, ValidateOptions options, std::size_t threads);

}  // namespace ifc::command
