#pragma once

#include <vector>

#include "fit/standardise.hpp"

namespace ifc {

/// Each part's fields on the finest grid, as differences from one run, which is left in its
/// field_scale.mean, and in a provisional unit. Floats then keep a small signal on a large offset.
/// It sets the scale's powers and signs too. The run scales are not yet divided out.
std::vector<StandardFields> resample(const Dataset& dataset, const TrainOptions& options,
                                     PreparedStudy& study);

}  // namespace ifc
