#pragma once

#include <map>
#include <vector>

#include "fit/ensemble/ensemble.hpp"

namespace ifc {

/// Smaller squares, in the standardised fields, are the rounding of floats.
inline constexpr double kFloatSquare = 1e-13;
/// The inputs over which an error is averaged.
inline constexpr std::size_t kProbes = 64;

/// What the regressions expect of their own errors at the finest level, over the inputs' ranges.
class ExpectedErrors {
 public:
  explicit ExpectedErrors(const Ensemble& ensemble);

  /// The ensemble's mean square error. Its members expect their own variance, and each rival its
  /// variance plus the square of its distance: rivals part ways where the runs leave something
  /// unseen. The two estimates are pooled in the logarithm, where no extreme one can rule.
  double square();

  /// The regression of the part alone that has the most variance in the ensemble. The band takes
  /// its course over the inputs.
  const Regression& carrier();

  /// A term of the band whose mean at the finest level is `square`, and at other spacings follows
  /// the carrier's variance. `floor` is left at the runs themselves.
  Posterior::Term term(StagedParts parts, double square, double floor);

  /// The mean square of the ensemble's scales there.
  [[nodiscard]] double scale_square() const;

 private:
  [[nodiscard]] const StagePlan& plan() const { return ensemble_.set.plan(); }

  /// The regression whose variance stands for this one's. A product kernel is linear in an input
  /// with two values for want of evidence, where an RBF kernel allows for a bend between them.
  [[nodiscard]] const Regression& with_curvature(const RegressionSet& set,
                                                 const Regression& regression) const;

  const std::vector<double>& variances(const Regression& regression);

  /// What one of a candidate's regressions adds to the part's mean square error.
  double variance(const Candidate& candidate, const Regression& regression);

  /// The mean square distance of the runs from the origin, in the part's columns.
  [[nodiscard]] static double origin_square(const Candidate& candidate);

  double variance(const Candidate& candidate);

  const Ensemble& ensemble_;
  Matrix<double> x_, inputs_, fields_;
  std::map<const Regression*, std::vector<double>> variances_;
};

}  // namespace ifc
