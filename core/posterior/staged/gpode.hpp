#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "numerics/matrix.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/input_kernel.hpp"
#include "posterior/surrogate.hpp"

namespace ifc {

/// h(x) = [1, x, each stage's kernel features], and the weights that turn it into each step.
struct StageFunctions {
  std::vector<KernelFeatures> features;
  /// Step t is h times steps[t], whose rows end with the features of stage t.
  std::vector<Matrix<double>> steps;

  /// Fills h, for as many whole stages as it has columns for. `points` is scratch, as in
  /// KernelFeatures::evaluate.
  void evaluate_features(ConstView x, View points, View h) const;
};

/// The default model:  y = sum_t v_t(s) (h(x) steps_t + network step t times network_mix) basis.
struct GpodeParts {
  FidelityCurve curve;
  StageFunctions stages;
  Matrix<float> basis;  ///< (components, d)
  /// IFC-GPODE with a neural ODE, or null. Its steps are its changes between the stages.
  std::shared_ptr<const Surrogate> network;
  double network_stages = 0;  ///< The steps that it has a part in: a count, as the file stores it.
  Matrix<float> network_mix;  ///< (the network's outputs, components)
};

std::shared_ptr<const Surrogate> make_gpode(GpodeParts parts);
std::shared_ptr<const Surrogate> load_gpode(const TensorFileReader& file, SurrogateShape shape);

}  // namespace ifc
