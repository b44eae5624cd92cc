#pragma once

#include "commands.hpp"

namespace ifc::command {

/// Validates with a progress bar, and prints the notes.
/// Throws an Error if the memory would not suffice.
Trainer start_training(const Dataset& dataset, const TrainOptions& options);
/// With a progress bar.
Model finish_training(Trainer& trainer);

Validation run_validation(const Dataset& dataset, ValidateOptions options, std::size_t threads);

}  // namespace ifc::command
