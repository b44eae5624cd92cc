#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/stored.hpp"

namespace ifc {

/// A function of the spacing that is linear between knots. Below the first it is constant. Above
/// the last, the last segment continues if it rises.
struct SpacingTable {
  Matrix<double> knots;  ///< Rows of (spacing, value), the spacing rising.

  static SpacingTable constant(double value) {
    SpacingTable table{{1, 2}};
    table.knots(0, 1) = value;
    return table;
  }
  static SpacingTable load(const PartReader& file, std::string_view name) {
    return {file.matrix(name, PartReader::kAny, 2)};
  }

  double operator()(double spacing) const {
    if (spacing <= knots(0, 0) || knots.rows() == 1) return knots(0, 1);
    std::size_t k = 1;
    while (k + 1 < knots.rows() && spacing > knots(k, 0)) ++k;
    const double along = (spacing - knots(k - 1, 0)) / (knots(k, 0) - knots(k - 1, 0));
    const double line = (1 - along) * knots(k - 1, 1) + along * knots(k, 1);
    return along > 1 ? std::max(line, knots(k, 1)) : line;
  }
};

/// What a member's tensors must agree with when they are read from a file.
struct MemberShape {
  std::size_t inputs = 0;
  std::size_t scores = 0;
};

/// A Gaussian process over the scores, given the training runs. Its covariance is separable: one
/// variance at each input and spacing, which a Posterior multiplies by a matrix over the scores.
class Member {
 public:
  /// The scratch memory of a member, for one thread. x is (runs, inputs), scaled, and the spacing
  /// is relative: it may be 0 or above 1. No call allocates.
  class Evaluator {
   public:
    virtual ~Evaluator() = default;

    /// Adds `weight` times the mean to `scores`, which is (runs, scores).
    virtual void add_mean(ConstView x, double spacing, double weight, View scores) = 0;
    /// That of a new run, so its noise is included. By default a member has none of its own.
    virtual void variance(ConstView /*x*/, double /*spacing*/, std::span<double> variances) {
      std::fill(variances.begin(), variances.end(), 0.0);
    }
    /// Adds `weight` times the mean's slopes at one run to `slopes`, which is (inputs, scores).
    virtual void add_jacobian(ConstView x, double spacing, double weight, View slopes) = 0;
  };

  virtual ~Member() = default;

  /// For at most `batch` runs a call. The member must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> evaluator(std::size_t batch) const = 0;
  /// The factor of the covariance between any two of some queries, each at a spacing of its own.
  class Joint {
   public:
    virtual ~Joint() = default;

    /// Of queries [first, first + count) with all of them, without noise.
    [[nodiscard]] virtual Matrix<double> rows(std::size_t first, std::size_t count) const = 0;

    std::vector<double> variances;  ///< The diagonal of that.
    std::vector<double> noise;      ///< Of a run at each query.
  };

  /// Null for a member without a variance. The member must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Joint> joint(ConstView /*x*/,
                                                     std::span<const double> /*spacings*/) const {
    return nullptr;
  }

  /// The scaled inputs of some of its runs, in the first columns, if it keeps any.
  [[nodiscard]] virtual ConstView runs() const { return {}; }

  /// Whether its variance there covers an outlier.
  [[nodiscard]] virtual bool is_near_outlier(std::span<const double> /*x*/,
                                             double /*spacing*/) const {
    return false;
  }

  /// Under a name of its own, by which Posterior::load() knows it.
  virtual void save(const PartWriter& file) const = 0;
};

/// The distribution of the scores z at scaled inputs x and a relative spacing s, for every model
/// kind. It is a sum of independent terms, so an ensemble of posteriors is their terms together:
///
///   E z = sum_k mean_k(x, s)      Cov z = sum_k c_k(x, s) root_k^T root_k
///
/// where c_k = gain_k(s) variance_k(x, s)^exponent_k size^2. Between two queries, Member::joint()
/// takes the place of variance_k.
struct Posterior {
  /// Each takes scratch memory the size of a field.
  static constexpr std::size_t kMaxTerms = 128;

  /// size^2 = (|E z - origin| / unit)^2 + least^2, where the origin is the scores of a zero field.
  struct Sizes {
    std::vector<double> origin;  ///< Empty for a size of 1.
    double unit = 1;
    double least = 0;

    static Sizes load(const PartReader& file, std::size_t scores);
    void save(const PartWriter& file) const;
    [[nodiscard]] double square(std::span<const double> means) const;
  };

  /// Limits a term to the queries with one word of a category, and to some of the scores.
  struct Branch {
    std::size_t column = 0;  ///< The word's, which is positive for it alone.
    std::size_t first = 0;
    std::size_t scores = 0;  ///< 0 for a term of every query, and all the scores.
    Sizes sizes = {};        ///< Of those scores.

    [[nodiscard]] bool takes(const double* x) const { return scores == 0 || x[column] > 0; }
  };

  struct Term {
    /// Null for a variance that depends on the spacing alone: its mean is 0 and its variance 1.
    std::shared_ptr<const Member> member;
    SpacingTable gain;
    Matrix<float> root = {};  ///< (any number, scores). Empty if the scores are certain.
    double exponent = 1;
    Branch branch = {};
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
  /// Of the mean, for one run. `slopes` is (inputs, scores).
  void jacobian(ConstView x, double spacing, View slopes);

 private:
  /// The columns of term k, in a matrix with one for each score.
  [[nodiscard]] View scores_of(std::size_t k, View all) const;
  /// How many rows of x from `first` on term k takes.
  [[nodiscard]] std::size_t taken(std::size_t k, ConstView x, std::size_t first) const;

  const Posterior& posterior_;
  std::vector<std::unique_ptr<Member::Evaluator>> members_;  ///< Of each term; some are null.
  Matrix<double> mean_;
  Matrix<double> variances_;
};

}  // namespace ifc
