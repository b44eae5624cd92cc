#pragma once

#include <string>
#include <vector>

#include "fit/training_set.hpp"

namespace ifc {

struct ScreenedStudy {
  PreparedStudy study;
  std::vector<RunId> failed = {};  ///< Left out of it.
};

/// prepare(), without the runs that the solver seems to have failed on, where the options ask for
/// that. docs/method.md has the rules.
ScreenedStudy prepare_sound_runs(const Dataset& dataset, const TrainOptions& options);

/// One warning that names some failed runs, or none.
std::vector<std::string> warn_of_failed_runs(const Dataset& dataset, std::span<const RunId> failed);

}  // namespace ifc
