#pragma once

#include <span>
#include <vector>

#include "ifc/model_info.hpp"

namespace ifc {

/// Fills `slopes`, (inputs, outputs), by central differences of predict(x, y) about one run. It is
/// for what depends on where points fall in a moving mesh.
template <class Predict>
void central_differences(const ModelInfo& info, std::span<const double> x, std::span<double> slopes,
                         const Predict& predict) {
  // Of an input's range. It balances the curvature against the rounding of floats.
  constexpr double kStep = 2e-3;
  const std::size_t outputs = slopes.size() / x.size();
  std::vector<double> moved(x.begin(), x.end());
  std::vector<double> below(outputs);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double step = kStep * (info.inputs[i].high - info.inputs[i].low);
    const std::span<double> row = slopes.subspan(i * outputs, outputs);
    moved[i] = x[i] - step;
    predict(moved, std::span(below));
    moved[i] = x[i] + step;
    predict(moved, row);
    moved[i] = x[i];
    for (std::size_t j = 0; j < outputs; ++j)
      row[j] = step > 0 ? (row[j] - below[j]) / (2 * step) : 0;
  }
}

}  // namespace ifc
