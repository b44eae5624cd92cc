#pragma once

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "ifc/evaluate.hpp"
#include "kernels/kernels.hpp"

namespace ifc::testing {

/// The 95% band covers more than `least` of a level's values, and its RMS half-width is under
/// `widest` RMS errors: any band covers if it is wide enough.
inline void check_band(const Model& model, const Level& truth, double least, double widest) {
  Workspace workspace(model, truth.grid);
  std::vector<double> y(truth.runs * workspace.field_size());
  std::vector<double> deviation(y.size());
  workspace.predict(truth.x, truth.label, y, deviation);
  const double half_width =
      1.96 * std::sqrt(kernels::dot(deviation, deviation) / static_cast<double>(y.size()));
  const ErrorMetrics error = evaluate(model, {{truth}}).at(0).overall;
  CAPTURE(truth.label, error.rms);
  CHECK(error.coverage > least);
  CHECK(half_width / error.rms < widest);
}

}  // namespace ifc::testing
