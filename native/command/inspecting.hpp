#pragma once

#include <vector>

#include "ifc/evaluate.hpp"

namespace ifc::command {

/// Evaluates, and warns of columns that are taken in their order under other names.
std::vector<LevelErrors> run_evaluation(const Model& model, const Dataset& truth);

}  // namespace ifc::command
