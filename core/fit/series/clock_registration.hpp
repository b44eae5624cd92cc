#pragma once

#include <span>
#include <utility>
#include <vector>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"
#include "model/history.hpp"

namespace ifc {

/// One run's course, at even shares of the span of all the runs.
struct Curve {
  Matrix<double> values;    ///< (shares, any number)
  std::size_t first, last;  ///< The rows that the run sees.
};

/// Finds a Clock's shifts for each run of a design, so that neighbouring runs pass through the same
/// states at the same phases. It minimises, by Gauss-Newton steps,
///
///   mean over pairs (a, b) of  log mean over t of  |c_a(t) - g c_b(t')|^2,   phase_b(t') =
///   phase_a(t)
///
/// and a price on the shifts, which are a fixed Gaussian process over the inputs and the spacing.
/// The gain g gives both curves one size. It goes from blurred curves and straight clocks to sharp
/// curves and supple clocks.
class ClockRegistration {
 public:
  ClockRegistration(const TrainingSet& design, std::vector<Curve> curves, Executor* executor);
  ClockRegistration(const ClockRegistration&) = delete;

  Steps steps;

  /// (runs, the clock's knots)
  [[nodiscard]] Matrix<double> shifts() const;

  /// One pair's mean square, and its Gauss-Newton terms in a's shifts and then b's: the matrix,
  /// with minus half the gradient as a last column. The gain is taken as fixed, and the terms
  /// are weighed by the share of the span in which both runs are seen.
  struct Comparison {
    double square = 0;
    Matrix<double> terms = {};
  };
  static Comparison compare(const Curve& a, std::span<const double> phases_a, const Curve& b,
                            std::span<const double> phases_b, ConstView weights);
  /// Of the clock's knots, at so many even shares.
  static Matrix<double> knot_weights(std::size_t shares);

 private:
  void blur(double width);
  void improve(double bending);

  std::vector<Curve> curves_, blurred_;
  Executor* executor_;
  std::vector<std::pair<std::size_t, std::size_t>> pairs_;
  Matrix<double> weights_;     ///< (shares, knots)
  Matrix<double> features_;    ///< (runs, features)
  Matrix<double> parameters_;  ///< (features, knots)
};

}  // namespace ifc
