#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "data/match_names.hpp"
#include "ifc/model.hpp"

namespace ifc {

/// Those that were stated, and those that follow the runs.
Names constraints_of(const ModelInfo& info);

/// A line for each way in which a query lies outside the training data. It had `runs` runs, and
/// `points` points if that is known. With their inputs, `x`, the farthest run is named.
Names warnings_of(const ModelInfo& info, const Extrapolation& outside, std::span<const double> x,
                  std::size_t runs, double label, std::size_t points = 0);

}  // namespace ifc
