#pragma once

#include <cstddef>
#include <vector>

#include "fit/standardise.hpp"

namespace ifc {

/// With more runs than this, the basis spans a sample of them.
inline constexpr std::size_t kMostSpannedRuns = 600;

/// Factors the standardised fields, (runs, d), into data.scores and data.basis. The basis takes
/// over their memory where it can.
void compress(StandardFields fields, TrainingSet& data, Executor* executor);

}  // namespace ifc
