#pragma once

#include <memory>
#include <vector>

#include "ifc/model_info.hpp"
#include "posterior/posterior.hpp"
#include "space/wall_matching.hpp"
#include "transform/decoding.hpp"
#include "transform/encoding.hpp"

namespace ifc {

/// The model of some neighbouring outputs.
struct OutputPart {
  Posterior posterior = {};
  Decoding decoding = {};
};

/// The model of where the mesh's points lie, (points, dimensions).
struct ShapeModel {
  Encoding encoding;
  OutputPart points;
};

/// Everything that a Model holds, and that its file stores. The mesh is info.grid.
struct ModelParts {
  ModelInfo info;
  Encoding encoding = {};
  /// Between them they give the learned channels, (channels, nodes), in order.
  std::vector<OutputPart> outputs = {};
  /// Where predictions between the levels match nodes by their index from a wall.
  WallMatching::Depths wall_depths = {};
  /// Null unless the shape changes with the inputs.
  std::shared_ptr<const ShapeModel> shape = {};
};

}  // namespace ifc
