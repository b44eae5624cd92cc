#pragma once

#include <cstddef>
#include <vector>

#include "posterior/staged/input_kernel.hpp"

namespace ifc {

/// h(x) = [1, x, each stage's kernel features], and the weights that turn it into each step.
struct StageFunctions {
  std::vector<KernelFeatures> features;
  /// Step t is h times steps[t], whose rows end with the features of stage t.
  std::vector<Matrix<double>> steps;

  static StageFunctions load(const PartReader& file, std::size_t stages, std::size_t inputs,
                             std::size_t scores);
  void save(const PartWriter& file) const;

  [[nodiscard]] std::size_t feature_count() const {
    return steps.empty() ? 0 : steps.back().rows();
  }
  [[nodiscard]] std::size_t score_count() const { return steps.empty() ? 0 : steps.back().cols(); }

  /// Fills h, for as many whole stages as it has columns for. `points` is scratch, as in
  /// KernelFeatures::evaluate.
  void evaluate_features(ConstView x, View points, View h) const;
  /// Adds `factor` times the slopes of h . weights, as in KernelFeatures::add_slopes.
  void add_slopes(ConstView x, ConstView weights, double factor, View point, View scratch,
                  View slopes) const;
};

}  // namespace ifc
