#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "encoding/fidelity_scale.hpp"
#include "kernels/matrix_view.hpp"

namespace ifc {

/// Carries scaled inputs z at a spacing s to those that mean the same at the finest trained mesh:
/// z + (s - finest) (shift + stretch z).
struct InputDrift {
  double finest = 1;
  std::vector<double> rates;  ///< (inputs, 2): shift and stretch. Zero for most studies.

  void align(double spacing, View scaled) const {
    for (std::size_t n = 0; n < scaled.rows; ++n) {
      for (std::size_t i = 0; i < scaled.cols; ++i) {
        scaled(n, i) += (spacing - finest) * (rates[2 * i] + rates[2 * i + 1] * scaled(n, i));
      }
    }
  }
};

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
  InputDrift drift;

  void scale_inputs(std::span<const double> x, View scaled) const {
    for (std::size_t n = 0; n < scaled.rows; ++n) {
      for (std::size_t i = 0; i < scaled.cols; ++i) {
        scaled(n, i) = (x[n * scaled.cols + i] - input_centre[i]) * input_gain[i];
      }
    }
  }
};

}  // namespace ifc
