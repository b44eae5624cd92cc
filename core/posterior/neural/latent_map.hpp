#pragma once

#include <cstddef>
#include <vector>

#include "base/stored.hpp"
#include "numerics/latent_flow.hpp"
#include "transform/fidelity_scale.hpp"

namespace ifc {

/// The trained latent functions h(m, x) of the paper's models, with their scale of fidelity.
struct LatentMap {
  FlowShape shape;
  std::vector<double> parameters;
  std::size_t steps = 1;  ///< Of the Runge-Kutta method, across the trained fidelities.
  double order = 1;
  double finest_spacing = 1;

  static LatentMap load(const PartReader& file, std::size_t inputs);
  void save(const PartWriter& file) const;

  [[nodiscard]] double fidelity_at(double spacing) const {
    return fidelity(spacing, finest_spacing, order).value;
  }
};

}  // namespace ifc
