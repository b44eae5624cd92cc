#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "train/training_set.hpp"

namespace ifc {

/// Returns every run's standardised field on the finest grid, (runs, d), and sets
/// data.field_scale. `order` lists the dataset's levels as `data` holds their runs.
std::vector<float> standardise(const Dataset& dataset, std::span<const std::size_t> order,
                               TrainingSet& data, Executor* executor);

/// The power of the spacing that a channel's size follows, given each run's RMS, or 0 if it
/// settles as the mesh is refined.
double amplitude_power(const TrainingSet& data, std::span<const double> sizes);

}  // namespace ifc
