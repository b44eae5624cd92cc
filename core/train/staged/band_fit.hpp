#pragma once

#include <span>

#include "model/band.hpp"
#include "train/staged/curve_fit.hpp"
#include "train/staged/network_member.hpp"

namespace ifc {

/// The default model's band: over the inputs from each stage's leave-one-out errors, and over the
/// spacing from the part of each step that the one before did not foretell.

Band fit_band(const TrainingSet& data, const StagedFit& fit, const CurveFit& curve,
              std::span<const Matrix<double>> steps, const NetworkShare& network);

}  // namespace ifc
