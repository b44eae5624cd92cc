#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/job.hpp"
#include "ifc/model.hpp"

namespace ifc {

struct ErrorMetrics {
  double relative = 0;  ///< |predicted - true| / |true|, Frobenius norms.
  double rms = 0;       ///< In physical units.
  double largest = 0;   ///< In physical units.
  /// The RMS error after dividing each node by its deviation over the true runs, leaving out
  /// nodes that do not vary. Unknown when none does.
  double nrmse = std::numeric_limits<double>::quiet_NaN();
  /// The share of the values that vary which lie inside the 95% band. Unknown when none does.
  double coverage = std::numeric_limits<double>::quiet_NaN();
  /// |predicted - true| / |true - the true runs' mean field|. Unlike `relative` it ignores an
  /// offset, and unlike `nrmse` it is not ruled by nodes that barely vary. Where runs have
  /// meshes of their own, the mean field is the model's. Unknown when nothing varies.
  double of_variation = std::numeric_limits<double>::quiet_NaN();
  /// The channel, where the channels have names.
  std::optional<std::string> name = {};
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
/// The same in steps. Both must outlive it.
JobOf<std::vector<LevelErrors>> start_evaluation(const Model& model, const Dataset& truth);

/// Throws an Error, which says what differs, unless these are the runs that the model was trained
/// on, in any order. A file of format 1 has no digest of them: there, the levels, the input ranges
/// and the model's errors must be the recorded ones.
void require_training_runs(const Model& model, const Dataset& dataset);

/// {"fidelity_kind", "channels": [names], "levels": [each with the struct's keys]}. NaN is null.
std::string to_json(const std::vector<LevelErrors>& errors, const ModelInfo& info);

}  // namespace ifc
