#pragma once

#include "commands.hpp"

namespace ifc::command {

/// Validates with a progress bar, and prints the notes.
Validation run_validation(const Dataset& dataset, const Validate& arguments);

}  // namespace ifc::command
