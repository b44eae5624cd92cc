#pragma once

#include <functional>
#include <memory>
#include <span>

#include "fit/curve_fit.hpp"
#include "fit/fit.hpp"
#include "numerics/cholesky.hpp"

namespace ifc {

/// Collects the terms of a posterior. A fit measures its errors in the training set's components;
/// this splits each covariance into the part that the model's basis holds, and the rest.
class BandBuilder {
 public:
  /// `directions` is that basis in the training set's, (scores, components).
  BandBuilder(const TrainingSet& data, Basis basis, Matrix<double> directions);

  /// `covariance` is (components, components), per unit of the term.
  void add(Posterior::Term term, ConstView covariance);
  /// A member whose errors another term accounts for.
  void add_mean(std::shared_ptr<const Member> member);

  /// The error between and beyond the levels, which no run can show, from the steps that the curve
  /// was fitted to. The part of a step that the one before did not foretell is taken to be a
  /// Brownian motion of unknown drift in u, which is linear in s^q from 0 at the coarser level to 1
  /// at the finer. Its variance is |u (1 - u)| times that part's second moments.
  void add_discretisation(const CurveFit& fit, std::span<const Matrix<double>> steps);

  [[nodiscard]] FitResult finish() && { return std::move(result_); }

 private:
  const TrainingSet& data_;
  Matrix<double> directions_;
  Cholesky gram_;
  FitResult result_;
};

/// How errors like these rows are spread over the components. Its trace is 1, unless nothing
/// varies.
Matrix<double> error_covariance(ConstView errors, const TrainingSet& data);

/// A function's values at the tiers, midway between them, and beyond them on both sides.
SpacingTable tabulate(const TrainingSet& data, const std::function<double(double spacing)>& value);

}  // namespace ifc
