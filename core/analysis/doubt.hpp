#pragma once

#include <span>
#include <vector>

#include "model/model_parts.hpp"
#include "posterior/staged/joint_covariance.hpp"

namespace ifc {

/// A model's mean square error over some target inputs, and how runs not yet made would lower it.
/// That depends only on where they are, and not on what they give.
class Doubt {
 public:
  /// x is (points, inputs) in physical units, each with a spacing. The first `targets` are where
  /// the error counts, and the rest are the candidates. The model must outlive it.
  Doubt(const ModelParts& model, const Matrix<double>& x, std::span<const double> spacings,
        std::size_t targets);

  /// False for a model without a process that knows its runs.
  [[nodiscard]] bool can_fall() const { return !terms_.empty(); }
  [[nodiscard]] double square() const { return square_; }
  /// For each point, by how much a run there would lower it.
  [[nodiscard]] std::vector<double> gains() const;
  void add_run(std::size_t point);

 private:
  struct Term {
    JointCovariance joint;
    std::vector<double> weights;  ///< Of each target's variance in the error.
    std::vector<double> noise;    ///< Of each point. It is infinite where a run teaches nothing.
    std::vector<double> variances;
    Matrix<double> with_targets;                    ///< (targets, points)
    std::vector<std::vector<double>> learned = {};  ///< A row of the Cholesky factor for each run.

    void add_gains(std::span<double> gains) const;
  };

  std::vector<Term> terms_;
  double square_ = 0;
  std::size_t points_;
};

}  // namespace ifc
