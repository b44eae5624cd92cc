#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/stored.hpp"
#include "transform/fidelity_scale.hpp"

namespace ifc {

/// Carries scaled inputs z at a spacing s to those that mean the same at the finest trained mesh:
/// z + (s - finest) (shift + stretch z).
struct InputDrift {
  double finest = 1;
  Matrix<double> rates;  ///< (inputs, 2): shift and stretch. Zero for most studies.

  void align(double spacing, View scaled) const;
};

/// Maps a query to a posterior's coordinates. It is learned from the training runs alone.
struct Encoding {
  /// The standard deviation of each scaled input.
  static constexpr double kInputSpread = 0.3;

  FidelityScale fidelity;
  /// scaled x = (x - input_centre) * input_gain; the gain of a constant input is 0.
  std::vector<double> input_centre;
  std::vector<double> input_gain;
  InputDrift drift;

  static Encoding load(const PartReader& file, std::size_t inputs);
  void save(const PartWriter& file) const;

  /// Of scaled input i in the input itself, with the drift.
  [[nodiscard]] double slope(std::size_t i, double spacing) const {
    return input_gain[i] * (1 + (spacing - drift.finest) * drift.rates(i, 1));
  }
  /// Without the drift.
  void scale_inputs(std::span<const double> x, View scaled) const;
};

}  // namespace ifc
