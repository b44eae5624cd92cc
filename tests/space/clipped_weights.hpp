#pragma once

#include <vector>

#include "space/clip.hpp"

namespace ifc {

inline std::vector<double> clipped_weights(const Grid& mesh, const BoundingBox& box) {
  std::vector<double> weights(mesh.nodes());
  Clipper(mesh).weigh(bounding_box(mesh), box, weights);
  return weights;
}

}  // namespace ifc
