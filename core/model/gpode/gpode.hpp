#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "model/gpode/fidelity_curve.hpp"
#include "model/gpode/input_kernel.hpp"
#include "model/surrogate.hpp"
#include "numerics/matrix.hpp"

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

/// The default model:  y = h(x) (sum_t v_t(s) steps_t) basis.
struct GpodeParts {
  FidelityCurve curve;
  StageFunctions stages;
  Matrix<float> basis;  ///< (components, d)
};

std::shared_ptr<const Surrogate> make_gpode(GpodeParts parts);
std::shared_ptr<const Surrogate> load_gpode(const TensorFileReader& file, SurrogateShape shape);

}  // namespace ifc
