#pragma once

#include <vector>

#include "model/model_parts.hpp"

namespace ifc {

/// Queries spread over a model's inputs and levels, at which the effect of rounding is measured.
struct TrialQueries {
  TrialQueries(const ModelInfo& info, const Encoding& encoding);

  Matrix<double> x;              ///< Scaled.
  std::vector<double> spacings;  ///< The finest level's is first.
};

/// A posterior's answers to those, spacing after spacing. Each is (queries, scores).
struct ScoreSample {
  ScoreSample(const Posterior& posterior, const TrialQueries& queries);

  Matrix<double> means;
  Matrix<double> variances;
};

/// For each channel in its own unit, the RMS standard deviation of the median query at the finest
/// level.
std::vector<double> typical_errors(const OutputPart& part, const TrialQueries& queries);

}  // namespace ifc
