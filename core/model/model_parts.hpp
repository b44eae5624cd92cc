#pragma once

#include "encoding/decoding.hpp"
#include "encoding/encoding.hpp"
#include "ifc/model_info.hpp"
#include "posterior/posterior.hpp"

namespace ifc {

/// Everything that a Model holds, and that its file stores. The mesh is info.grid.
struct ModelParts {
  ModelInfo info;
  Encoding encoding = {};
  Posterior posterior = {};
  Decoding decoding = {};
};

}  // namespace ifc
