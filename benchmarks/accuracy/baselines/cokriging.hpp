#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ifc/dataset.hpp"

namespace ifc::baselines {

/// From inputs (runs, inputs) to fields (runs, channels, nodes) at the finest level, on its grid.
using Predictor = std::function<std::vector<double>(std::span<const double> x)>;

/// Recursive co-kriging: each level is rho times the level below, plus a Gaussian process whose
/// hyperparameters all nodes share. Takes any grids and designs.
Predictor fit_cokriging(const Dataset& dataset);

/// The same Gaussian process on the finest level alone.
Predictor fit_fine_gp(const Dataset& dataset);

/// Carries fields (runs, channels, nodes) to another grid.
std::vector<double> resample(std::span<const double> fields, const Grid& from, const Grid& to,
                             Centering centering);

}  // namespace ifc::baselines
