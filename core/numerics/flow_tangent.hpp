#pragma once

#include <cstddef>
#include <span>

#include "numerics/latent_flow.hpp"

namespace ifc {

/// The slopes of h(m, x) in x for one run, by forward-mode differentiation of LatentFlow's steps.
/// Only the constructor allocates.
class FlowTangent {
 public:
  explicit FlowTangent(const FlowShape& shape);

  /// (inputs, rank), until the next call.
  ConstView slopes(std::span<const double> parameters, std::span<const double> x, double m,
                   std::size_t steps);

 private:
  void apply(const Mlp& network, std::span<const double> parameters, ConstView input, View output);

  FlowShape shape_;
  HiddenStorage hidden_;
  /// Row 0 of each holds values, and row 1 + i their slopes in input i.
  Matrix<double> input_, h_, start_, rate_;
};

}  // namespace ifc
