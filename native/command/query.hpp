#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "session.hpp"

namespace ifc::command {

/// By default the finest. `model` is its file, for messages.
double chosen_label(const Json& settings, const ModelInfo& info);

/// Finite inputs, (runs, inputs), with the columns in the order of `names`.
std::vector<double> read_query(Session& session, const QueryArguments& query,
                               const std::vector<InputInfo>& inputs);

/// The grid that --shape or --coords names, or else the model's own.
Grid output_grid(Session& session, const Predict& arguments, const ModelInfo& info);

}  // namespace ifc::command
