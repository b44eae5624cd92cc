#pragma once

#include <functional>

#include "fit/prepare.hpp"
#include "model/model_parts.hpp"

namespace ifc {

/// NaN for a mesh that the model cannot be asked at, as when all its runs were left out.
double spacing_of_outlier(const ModelParts& model, double label);

/// For a part whose outputs are added to others. It fills in what those leave of a run, and gives
/// the sum of their variances.
using Remainder = std::function<double(std::size_t run, std::span<double> field)>;

/// Adds a term to a part's covariance if one is needed, so that the band covers the other reading
/// of each outlier, from `first_output` on, and each run that the default model misses by far.
void cover_misfits(const ModelParts& model, const TrainingSet& data,
                   std::span<const OutlierRun> outliers, std::size_t first_output, OutputPart& part,
                   const Remainder& remainder = {});

}  // namespace ifc
