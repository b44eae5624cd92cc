#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ifc/model_info.hpp"
#include "numerics/matrix.hpp"
#include "numerics/objective.hpp"

namespace ifc {

struct LbfgsOptions {
  /// Pairs of steps and gradient changes that are remembered.
  std::size_t history = 20;
  std::size_t max_iterations = 300;
  /// Converged when the gradient's Euclidean norm is at most this.
  double gradient_tolerance = 1e-9;
  /// Converged when the last `window` iterations together lowered the loss by at most this.
  double loss_tolerance = 0;
  std::size_t window = 10;
};

/// Limited-memory BFGS with a strong Wolfe line search (Nocedal and Wright, chapters 3 and 7).
/// Only the constructor allocates.
class Lbfgs {
 public:
  explicit Lbfgs(std::size_t parameter_count, const LbfgsOptions& options = {});

  /// Begins afresh from `parameters`. The next step evaluates them.
  void start(std::span<const double> parameters);
  /// Goes on from the present point after the objective has changed a little. Keeps the curvature
  /// and the count, and clears any stop but the iteration limit.
  void objective_changed();

  /// One iteration. Returns false once stop() says why there will be no more.
  bool step(Objective& objective);

  /// The best point so far. It need not be the last that the objective saw.
  [[nodiscard]] std::span<const double> parameters() const { return point_; }
  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] StopReason stop() const { return stop_; }
  [[nodiscard]] std::size_t iterations() const { return iterations_; }
  /// All but `history` and `window` may be changed between steps.
  [[nodiscard]] LbfgsOptions& options() { return options_; }
  [[nodiscard]] const LbfgsOptions& options() const { return options_; }

 private:
  void choose_direction();
  bool search_line(Objective& objective);
  void accept_trial();
  void record_loss();
  [[nodiscard]] StopReason reason_to_stop() const;

  LbfgsOptions options_;
  AlignedVector<double> point_, gradient_, direction_, trial_, trial_gradient_;
  Matrix<double> steps_, changes_;
  std::vector<double> curvatures_, weights_, recent_losses_;
  double loss_ = 0;
  double trial_loss_ = 0;
  double scale_ = 1;
  std::size_t pairs_ = 0;
  std::size_t iterations_ = 0;
  std::size_t comparable_losses_ = 0;
  StopReason stop_ = StopReason::running;
};

}  // namespace ifc
