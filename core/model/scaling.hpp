#pragma once

#include <vector>

#include "model/fidelity_scale.hpp"

namespace ifc {

/// The maps between physical units and the models' own, learned from the training runs alone.
struct Scaling {
  FidelityScale fidelity;
  /// scaled x = (x - input_centre) * input_gain; the gain of a constant input is 0.
  std::vector<double> input_centre;
  std::vector<double> input_gain;
  /// y = s^power * (mean + unit * weight * standardised), with power and unit per channel.
  std::vector<double> power;
  std::vector<double> unit;
  std::vector<double> mean;
  std::vector<float> weight;
};

}  // namespace ifc
