#pragma once

#include "commands.hpp"
#include "session.hpp"

namespace ifc::command {

/// The grid that --shape or --coords names, or else the model's own.
Grid output_grid(Session& session, const Predict& arguments, const ModelInfo& info);

}  // namespace ifc::command
