#pragma once

#include <cstddef>
#include <span>

#include "numerics/neural_ode.hpp"

namespace ifc {

/// The latent functions h(m, x):  h(0, x) = beta(x),  dh/dm = phi(h, m, x).
/// The parameters are beta's, then phi's.
struct FlowShape {
  std::size_t inputs = 0;
  std::size_t rank = 0;
  std::size_t width = 40;

  [[nodiscard]] Mlp beta() const { return {inputs, width, rank}; }
  [[nodiscard]] Mlp phi() const { return {rank + 1 + inputs, width, rank}; }
  [[nodiscard]] std::size_t parameter_count() const {
    return beta().parameter_count() + phi().parameter_count();
  }

  /// phi starts small, so that h starts nearly constant in m.
  void initialise(std::span<double> parameters, Random& random) const;
};

/// Evaluates h for up to `max_runs` runs at a time, without allocation.
class LatentFlow {
 public:
  /// `recorded_steps` is as for NeuralOde.
  LatentFlow(const FlowShape& shape, std::size_t max_runs, std::size_t recorded_steps = 0);

  /// h is (runs, rank).
  void forward(std::span<const double> parameters, const FlowQuery& query, View h);

  /// |h - h'| / |h'| over the batch, where h' takes twice the steps.
  double integration_error(std::span<const double> parameters, const FlowQuery& query);

  /// The first of steps, 2 steps, 4 steps ... whose error is within `tolerance`, or `max_steps`.
  std::size_t steps_needed(std::span<const double> parameters, FlowQuery query, double tolerance,
                           std::size_t max_steps);

 protected:
  FlowShape shape_;
  NeuralOde ode_;
  HiddenStorage beta_hidden_;

 private:
  Matrix<double> coarse_;
  Matrix<double> fine_;
};

/// A flow that records its forward pass, and differentiates the discrete steps exactly.
class DifferentiableFlow : public LatentFlow {
 public:
  DifferentiableFlow(const FlowShape& shape, std::size_t max_runs, std::size_t max_steps);

  /// Follows forward() with the same parameters and query, and no error check between them.
  /// Adds to `gradient`. Sets any `m_gradient`, which is left zero for leading runs with m = 0.
  void backward(std::span<const double> parameters, const FlowQuery& query, ConstView h_gradient,
                std::span<double> gradient, std::span<double> m_gradient = {});

 private:
  OdeAdjoint ode_adjoint_;
  HiddenStorage scratch_;
  Matrix<double> adjoint_;
};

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
