#pragma once

#include <memory>

#include "ifc/model_info.hpp"
#include "model/band.hpp"
#include "model/scaling.hpp"
#include "model/surrogate.hpp"

namespace ifc {

/// Everything that a Model holds, and that its file stores.
struct ModelParts {
  ModelInfo info;
  Scaling scaling;
  std::shared_ptr<const Surrogate> surrogate;
  Band band;
};

}  // namespace ifc
