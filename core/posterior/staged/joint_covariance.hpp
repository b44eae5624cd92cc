#pragma once

#include <span>
#include <vector>

#include "posterior/staged/stage_covariance.hpp"

namespace ifc {

/// The covariance among the fields at some points, each of its own stage, given all the runs.
class JointCovariance {
 public:
  /// x is (points, stage inputs). `covariance` must outlive it.
  JointCovariance(const StageCovariance& covariance, ConstView x,
                  std::span<const std::size_t> stages);

  /// Of points [first, first + count) with all of them.
  [[nodiscard]] Matrix<double> rows(std::size_t first, std::size_t count) const;
  [[nodiscard]] std::vector<double> variances() const;

 private:
  /// One of the independent processes g_t.
  struct Source {
    const StageProcess* process;
    Matrix<double> points, centres;
    Matrix<double> linear;         ///< Its linear features, times the loadings.
    std::vector<double> loadings;  ///< Its weight in each point's field.
  };

  std::vector<Source> sources_;
  Matrix<double> explained_;  ///< L^-1 k for each point.
};

}  // namespace ifc
