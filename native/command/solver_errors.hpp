#pragma once

#include <vector>

#include "ifc/dataset.hpp"

namespace ifc::command {

struct SolverError {
  double label = 0;
  double finest_label = 0;
  std::vector<double> relative;  ///< For each channel.
};

/// For each level that ran the same inputs as the finest, how far its fields lie from that one's.
/// This is the yardstick for a model's error at the finest level.
std::vector<SolverError> solver_errors(const Dataset& dataset);

}  // namespace ifc::command
