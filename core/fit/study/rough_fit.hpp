#pragma once

#include <cstddef>
#include <vector>

#include "numerics/cholesky.hpp"

namespace ifc {

/// A quick Gaussian process, whose kernel is picked from a few by leave-one-out error. Unlike a
/// likelihood, that cannot explain an outlier away as noise. Runs can be dropped one at a time.
class RoughFit {
 public:
  /// kOffsetVariance + p . p' + exp(-|p - p'|^2) + the nugget, where p = gains x.
  struct Kernel {
    std::vector<double> gains;
    double nugget = 0;
  };
  /// x is scaled, here and below.
  static Kernel choose_kernel(ConstView x, ConstView values);

  RoughFit(ConstView x, ConstView values, Kernel kernel);
  RoughFit(ConstView x, ConstView values) : RoughFit(x, values, choose_kernel(x, values)) {}

  struct Prediction {
    Matrix<double> values;
    std::vector<double> deviations;
  };
  // No run may have been dropped before these two.
  [[nodiscard]] Prediction predict(ConstView x) const;
  [[nodiscard]] Prediction leave_one_out() const;

  /// sqrt(y^T K^-1 y). No function of that norm departs from the fit by more deviations than this.
  [[nodiscard]] double norm_of_fit() const;

  /// The norm of each run's leave-one-out error; 0 for one that was dropped.
  [[nodiscard]] std::vector<double> errors() const;
  /// Those over their deviations, each of which counts as at least `least`.
  [[nodiscard]] std::vector<double> surprises(double least) const;

  /// The two runs that fit best with their rows of `given` exchanged, if that halves the misfit.
  /// Its own values must be those, less something that stays with the inputs.
  [[nodiscard]] std::vector<std::size_t> best_swap(ConstView given) const;

  void drop(std::size_t run);

 private:
  [[nodiscard]] Matrix<double> stretched(ConstView x) const;
  [[nodiscard]] Matrix<double> covariance(ConstView points) const;
  /// How much the fit changes along each input.
  [[nodiscard]] std::vector<double> slopes() const;

  Kernel kernel_;
  Matrix<double> points_;
  std::vector<double> centre_;
  Matrix<double> values_, inverse_, weights_;
  Cholesky factor_;
};

std::vector<double> column_medians(ConstView values);

}  // namespace ifc
