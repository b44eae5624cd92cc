#pragma once

#include <span>
#include <vector>

#include "numerics/eigen.hpp"

namespace ifc {

/// A quick Gaussian process with fixed settings, which no wild run can mislead as it would a search
/// for them. Runs can be dropped one at a time.
class RoughFit {
 public:
  /// Of the few lengths that it tries, it keeps the one with the least median error.
  RoughFit(EigenMatrix x, const EigenMatrix& values);

  struct Prediction {
    EigenMatrix values;
    Eigen::ArrayXd deviations;
  };
  [[nodiscard]] Prediction predict(const EigenMatrix& x) const;

  /// The norm of each run's error when it is left out; 0 for one that was dropped.
  [[nodiscard]] Eigen::ArrayXd errors() const;
  /// Those over their deviations.
  [[nodiscard]] Eigen::ArrayXd surprises() const;
  void drop(Eigen::Index run);

 private:
  [[nodiscard]] EigenMatrix covariance(const EigenMatrix& x, double rate) const;

  EigenMatrix x_;
  Eigen::RowVectorXd centre_;
  double rate_ = 0;
  EigenMatrix inverse_, weights_;
};

double median(Eigen::ArrayXd values);

}  // namespace ifc
