#pragma once

#include <span>

#include "fit/training_set.hpp"

namespace ifc {

/// Each gives the power of the spacing that a channel's size follows, from each run's RMS, or 0 if
/// the size settles as the mesh is refined.
///
/// The default's curve follows any one power, and a limit besides. So it takes a power only where
/// that foretells the finest level better than a limit does, which four levels can show.
double proven_power(const TrainingSet& data, std::span<const double> sizes);
/// The paper's models have one output scale for all levels, so they take any lasting change.
double lasting_power(const TrainingSet& data, std::span<const double> sizes);

}  // namespace ifc
