#pragma once

#include <vector>

#include "model/model_parts.hpp"

namespace ifc {

/// What each term of a part's covariance adds to the mean variance over the nodes, per unit of it.
/// Channels count by their errors relative to their own variation.
struct TermTraces {
  const OutputPart* part;
  std::vector<double> traces;
};

/// Of a model's outputs, and of its warp's parts, whose effect is averaged over the first few of
/// some inputs.
std::vector<TermTraces> term_traces(const ModelParts& model, ConstView x, double spacing);

}  // namespace ifc
