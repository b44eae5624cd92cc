#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/model.hpp"

namespace ifc {

struct ErrorMetrics {
  double relative = 0;  ///< |predicted - true| / |true|, Frobenius norms.
  double rms = 0;       ///< In physical units.
  double largest = 0;   ///< In physical units.
  /// The RMS error after dividing each node by its deviation over the true runs, leaving out
  /// nodes that do not vary. NaN when none does.
  double nrmse = 0;
  /// The share of the values that vary which lie inside the 95% band. NaN when none does.
  double coverage = 0;
};

struct LevelErrors {
  double label = 0;
  std::size_t runs = 0;
  ErrorMetrics overall;
  std::vector<ErrorMetrics> channels;  ///< One entry even without a channel axis.
  Extrapolation extrapolation;
};

/// Predicts every run of `truth` at its own fidelity and on its own grid. Coarse to fine.
std::vector<LevelErrors> evaluate(const Model& model, const Dataset& truth);

/// {"fidelity_kind", "channels": [names], "levels": [each with the struct's keys]}. NaN is null.
std::string to_json(const std::vector<LevelErrors>& errors, const ModelInfo& info);

}  // namespace ifc
