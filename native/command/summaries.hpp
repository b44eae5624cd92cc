#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ifc/evaluate.hpp"
#include "ifc/validate.hpp"
#include "solver_errors.hpp"

/// Results as text for people.
namespace ifc::command {

std::string summary(const ModelInfo& info, std::size_t most_parts = SIZE_MAX);
std::string summary(const std::vector<LevelErrors>& errors, const ModelInfo& info);
std::string summary(const std::vector<SolverError>& errors, const Dataset& dataset);
std::string summary(const Validation& validation);

/// "1.5 MB"
std::string size_text(double bytes);
/// "1 run", "5 runs"
std::string counted(std::size_t count, const std::string& noun);
/// "mesh 8 to 64"
std::string trained_fidelities(const ModelInfo& info);

}  // namespace ifc::command
