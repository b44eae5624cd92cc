#pragma once

#include <cstddef>
#include <vector>

#include "numerics/matrix.hpp"

namespace ifc {

/// A quick Gaussian process with fixed settings, which no outlier can mislead as it would a search
/// for them. Runs can be dropped one at a time.
class RoughFit {
 public:
  /// x is scaled. Of the few lengths that it tries, it keeps the one with the least median error.
  RoughFit(ConstView x, ConstView values);

  struct Prediction {
    Matrix<double> values;
    std::vector<double> deviations;
  };
  [[nodiscard]] Prediction predict(ConstView x) const;

  /// The norm of each run's leave-one-out error; 0 for one that was dropped.
  [[nodiscard]] std::vector<double> errors() const;
  /// Those over their deviations.
  [[nodiscard]] std::vector<double> surprises() const;

  void drop(std::size_t run);

 private:
  [[nodiscard]] Matrix<double> covariance(ConstView points) const;

  Matrix<double> points_;
  std::vector<double> centre_;
  double rate_ = 0;
  Matrix<double> values_, inverse_, weights_;
};

std::vector<double> column_medians(ConstView values);

}  // namespace ifc
