#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "posterior/member.hpp"
#include "posterior/spacing_table.hpp"

namespace ifc {

/// The distribution of the scores z at scaled inputs x and a relative spacing s, for every model
/// kind. It is a sum of independent terms, so a blend of posteriors is their terms together:
///
///   E z = sum_k mean_k(x, s)      Cov z = sum_k c_k(x, s) root_k^T root_k
///
/// where c_k = gain_k(s) variance_k(x, s) size^2.
struct Posterior {
  struct Term {
    /// Null for doubt that depends on the spacing alone: its mean is 0 and its variance 1.
    std::shared_ptr<const Member> member;
    SpacingTable gain;
    Matrix<float> root = {};  ///< (any number, scores). Empty if no score is in doubt.
  };

  /// size^2 = (|E z - origin| / unit)^2 + least^2, where the origin is the scores of a zero field.
  struct Sizes {
    std::vector<double> origin;  ///< Empty for a size of 1.
    double unit = 1;
    double least = 0;
  };

  MemberShape shape;
  std::vector<Term> terms = {};
  /// Set where errors are in proportion to the field's size.
  Sizes sizes = {};

  static Posterior load(const PartReader& file, MemberShape shape);
  void save(const PartWriter& file) const;
};

/// The scratch memory of a Posterior, which must outlive it. x is (at most `batch` runs, inputs). A
/// result holds until the next call of the same method. Only the constructor allocates.
class PosteriorEvaluator {
 public:
  PosteriorEvaluator(const Posterior& posterior, std::size_t batch);

  [[nodiscard]] std::size_t scores() const { return mean_.cols(); }
  /// (runs, scores)
  ConstView mean(ConstView x, double spacing);
  /// c_k for each term and run, (terms, runs). This is the covariance in factored form. `means` are
  /// those of the same runs.
  ConstView variances(ConstView x, double spacing, ConstView means);
  /// For one run. `result` is (scores, scores).
  void covariance(ConstView x, double spacing, View result);
  /// Of the mean, for one run. `slopes` is (inputs, scores).
  void jacobian(ConstView x, double spacing, View slopes);

 private:
  const Posterior& posterior_;
  std::vector<std::unique_ptr<Member::Evaluator>> members_;  ///< Of each term; some are null.
  Matrix<double> mean_;
  Matrix<double> variances_;
};

}  // namespace ifc
