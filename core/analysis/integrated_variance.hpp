#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/model_parts.hpp"

namespace ifc {

/// A model's mean variance over some target inputs, and how runs not yet made would lower it. That
/// depends only on where they are, and not on what they give.
class IntegratedVariance {
 public:
  /// x is (points, inputs) in physical units, each with a spacing. The first `targets` are where
  /// the variance counts, and the rest are the candidates. The model must outlive it.
  IntegratedVariance(const ModelParts& model, const Matrix<double>& x,
                     std::span<const double> spacings, std::size_t targets);

  [[nodiscard]] bool can_fall() const { return !terms_.empty(); }
  [[nodiscard]] double value() const { return value_; }

  /// For each point c: a run there takes cov(t, c)^2 / (var(c) + noise) off the variance at t.
  [[nodiscard]] std::vector<double> gains() const;
  void add_run(std::size_t point);

 private:
  struct Term {
    std::unique_ptr<Member::Joint> joint;
    std::vector<double> weights;  ///< Of each target's variance in the mean.
    /// The same by the kernel's own variance, which the band evens out. Runs that it chooses do
    /// better.
    std::vector<double> pulls;
    Matrix<double> with_targets;               ///< (targets, points)
    std::vector<Matrix<double>> learned = {};  ///< A row of the Cholesky factor for each run.
  };

  std::vector<Term> terms_;
  double value_ = 0;
  std::size_t points_;
};

}  // namespace ifc
