#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "numerics/matrix.hpp"
#include "numerics/mlp.hpp"

namespace ifc {

namespace rk4 {
/// The classical method. Stage s looks kOffsets[s] of a step ahead, along the previous stage's
/// slope, and its own slope counts for kWeights[s] of the step.
inline constexpr std::size_t kStages = 4;
inline constexpr std::array<double, kStages> kOffsets{0, 0.5, 0.5, 1};
inline constexpr std::array<double, kStages> kWeights{1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
}  // namespace rk4

/// The runs of one batch. Each is integrated from 0 to its own m, which may be negative, in
/// `steps` equal steps of the classical Runge-Kutta method. No steps at all leave it at its start.
/// Leading runs with m = 0 cost nothing, so put the coarsest level first.
struct FlowQuery {
  ConstView x;
  std::span<const double> m;
  std::size_t steps = 1;
};

/// The most steps that any fit takes across the trained fidelities, from m = 0 to 1.
inline constexpr std::size_t kMostTrainedSteps = 16;

/// Far outside the trained fidelities, more steps keep each about as short as in training.
std::size_t steps_to_reach(double m, std::size_t trained_steps);

/// dh/dm = rate(h, m, x), for up to `max_runs` runs at a time. x may have no columns.
class NeuralOde {
 public:
  /// An OdeAdjoint can follow an integration of at most `recorded_steps` steps.
  NeuralOde(const Mlp& rate, std::size_t max_runs, std::size_t recorded_steps = 0);

  /// Carries each row of h from m = 0 to its own m.
  void integrate(std::span<const double> parameters, const FlowQuery& query, View h);

 private:
  friend class OdeAdjoint;

  /// What one evaluation of the rate read and wrote, for the runs that move.
  struct Stage {
    View input;
    HiddenLayers hidden;
    View slope;
  };
  Stage stage(std::size_t index, std::size_t runs);
  static std::size_t resting_runs(const FlowQuery& query);

  Mlp rate_;
  std::size_t max_runs_;
  std::size_t stages_;
  Matrix<double> inputs_;
  HiddenStorage hidden_;
  Matrix<double> slopes_;
  Matrix<double> step_start_;
};

/// Differentiates the discrete steps of a NeuralOde exactly.
class OdeAdjoint {
 public:
  /// Both are added to. That in m may be empty; leading runs with m = 0 get none in m.
  struct Gradients {
    std::span<double> parameters;
    std::span<double> m;
  };

  OdeAdjoint(const Mlp& rate, std::size_t max_runs);

  /// Follows ode.integrate() with the same parameters and query. Turns `adjoint` from the gradient
  /// in the final h into that in the initial h.
  void backward(NeuralOde& ode, std::span<const double> parameters, const FlowQuery& query,
                View adjoint, const Gradients& gradients);

 private:
  HiddenStorage scratch_;
  Matrix<double> step_adjoint_;
  Matrix<double> slope_gradient_;
  Matrix<double> input_gradient_;
};

}  // namespace ifc
