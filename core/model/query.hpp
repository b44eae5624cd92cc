#pragma once

#include <span>

#include "ifc/model.hpp"
#include "model/model_parts.hpp"

namespace ifc {

/// The relative spacing that `label` names. Throws an Error if the model cannot answer there.
double query_spacing(const ModelParts& model, double label);

/// Which parts of a query lie outside the training data. Throws an Error if x is not finite.
Extrapolation find_extrapolation(const ModelInfo& info, std::span<const double> x, double label);

}  // namespace ifc
