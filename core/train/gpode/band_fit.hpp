#pragma once

#include <span>

#include "model/band.hpp"
#include "train/gpode/curve_fit.hpp"
#include "train/gpode/stage_evidence.hpp"

namespace ifc {

/// The mean square error at the finest stage that leaving runs out suggests.
double left_out_square(std::span<const StageEvidence> stages);

/// The default model's band: over the inputs from each stage's leave-one-out errors, and over the
/// spacing from the part of each step that the one before did not foretell.
Band fit_band(const StagePlan& plan, const TrainingSet& data, std::span<const StageEvidence> stages,
              const CurveFit& curve, std::span<const Matrix<double>> steps);

}  // namespace ifc
