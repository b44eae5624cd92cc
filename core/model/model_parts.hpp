#pragma once

#include <memory>

#include "encoding/scaling.hpp"
#include "ifc/model_info.hpp"
#include "model/band.hpp"
#include "posterior/surrogate.hpp"

namespace ifc {

/// Everything that a Model holds, and that its file stores.
struct ModelParts {
  ModelInfo info;
  Scaling scaling;
  std::shared_ptr<const Surrogate> surrogate;
  Band band;
};

}  // namespace ifc
