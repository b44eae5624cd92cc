#pragma once

#include <memory>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"
#include "numerics/cholesky.hpp"

namespace ifc {

/// Collects the terms of a posterior. A fit measures its errors in the training set's components;
/// this splits each covariance into the part that the model's basis holds, and the rest.
class ResultBuilder {
 public:
  /// `directions` is that basis in the training set's, (scores, components).
  ResultBuilder(const TrainingSet& data, Basis basis, Matrix<double> directions);

  /// `covariance` is (components, components), per unit of the member's variance times the gain.
  void add(std::shared_ptr<const Member> member, SpacingTable gain, ConstView covariance);

  /// A member whose errors another term accounts for.
  void add_mean(std::shared_ptr<const Member> member);

  [[nodiscard]] FitResult finish() && { return std::move(result_); }

 private:
  const TrainingSet& data_;
  Matrix<double> directions_;
  Cholesky gram_;
  FitResult result_;
};

}  // namespace ifc
