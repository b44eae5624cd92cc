#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/matrix_view.hpp"
#include "model/fidelity_scale.hpp"

namespace ifc {

/// The maps between physical units and the models' own, learned from the training runs alone.
struct Scaling {
  /// The standard deviation of each scaled input.
  static constexpr double kInputSpread = 0.3;

  FidelityScale fidelity;
  /// scaled x = (x - input_centre) * input_gain; the gain of a constant input is 0.
  std::vector<double> input_centre;
  std::vector<double> input_gain;
  /// y = s^power * (mean + unit * weight * standardised), with power and unit per channel.
  std::vector<double> power;
  std::vector<double> unit;
  std::vector<double> mean;
  std::vector<float> weight;

  void scale_inputs(std::span<const double> x, View scaled) const {
    for (std::size_t n = 0; n < scaled.rows; ++n) {
      for (std::size_t i = 0; i < scaled.cols; ++i) {
        scaled(n, i) = (x[n * scaled.cols + i] - input_centre[i]) * input_gain[i];
      }
    }
  }
};

}  // namespace ifc
