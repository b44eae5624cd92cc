#pragma once

#include "fit/prepare.hpp"
#include "model/model_parts.hpp"

namespace ifc {

/// Adds a term to each part's covariance where one is needed, so that the band covers the other
/// reading of each outlier, and each fitted run that the default model misses by far.
void cover_misfits(const PreparedStudy& study, ModelParts& model);

}  // namespace ifc
