#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/latent_runs.hpp"
#include "fit/paper/neural_fit.hpp"
#include "numerics/matrix.hpp"
#include "posterior/neural_member.hpp"

namespace ifc {

/// S = L L^T, from a square of parameters p:  L_jj = exp(p_jj), and L_ij = p_ij L_jj below that.
class CovarianceFactor {
 public:
  explicit CovarianceFactor(std::size_t size);

  [[nodiscard]] std::size_t size() const { return lower_.rows(); }
  [[nodiscard]] std::size_t parameter_count() const { return lower_.size(); }
  void set(std::span<const double> parameters);

  [[nodiscard]] ConstView covariance() const { return covariance_; }
  [[nodiscard]] double trace() const;
  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  /// The gradient in S, symmetric. set() clears it, for callers to add to.
  [[nodiscard]] View gradient() { return gradient_; }
  /// Sets the gradient in the parameters from gradient() and the slopes in tr S and log det S.
  void backward(double trace_slope, double log_determinant_slope, std::span<double> result);

 private:
  Matrix<double> lower_;
  Matrix<double> covariance_;
  Matrix<double> gradient_;
  double log_determinant_ = 0;
};

/// The posterior's covariance  S_1 (x) ... (x) S_R (x) S_K (x) S_T,  over the R axes of the grid,
/// the K latent functions and the T anchors. The bound sees an axis only through tr S_r and
/// log det S_r, so its best factor is a multiple of the identity, and one number holds it.
class KroneckerCovariance {
 public:
  KroneckerCovariance(std::size_t axes, std::size_t rank, std::size_t anchors);

  /// The logarithm of each axis's variance, then the parameters of S_K and of S_T.
  [[nodiscard]] std::size_t parameter_count() const;
  void set(std::span<const double> parameters);

  /// prod_r tr S_r / d.
  [[nodiscard]] double node_variance() const { return node_variance_; }
  [[nodiscard]] CovarianceFactor& latent() { return latent_; }
  [[nodiscard]] CovarianceFactor& anchors() { return anchors_; }

  /// KL(q || N(0, I)) / d, for a mean of zero.
  [[nodiscard]] double divergence() const;
  /// Sets the gradient of divergence(), plus what callers added to the two factors' gradients,
  /// plus a term with that slope in node_variance().
  void backward(double node_variance_slope, std::span<double> gradient);

 private:
  std::size_t axes_;
  double node_variance_ = 1;
  CovarianceFactor latent_;
  CovarianceFactor anchors_;
};

/// Minus the paper's evidence lower bound, divided by d. The bases at the anchors are
/// L Z, as in FidelityPrior, and Z has a tensor-normal posterior. Its best mean lies in the span of
/// the fields, so it is held as coefficients of their components, and no step depends on d.
class SviBound {
 public:
  static constexpr double kNoiseFloor = 1e-6;

  /// Where each part of the parameters starts, after the latent functions'.
  struct Layout {
    std::size_t log_length;
    std::size_t log_noise;  ///< Of the variance above the floor.
    std::size_t covariance;
    std::size_t mean;  ///< (T, rank, components)
    std::size_t count;
  };

  /// `data` must outlive it.
  SviBound(const TrainingSet& data, std::size_t rank, std::size_t max_batch);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] LatentRuns& latent() { return latent_; }
  [[nodiscard]] const LatentRuns& latent() const { return latent_; }
  [[nodiscard]] std::vector<double> initial_parameters(Random& random);

  /// An estimate from some runs, in rising order, that is exact for all of them. Sets `gradient`.
  double evaluate(std::span<const double> parameters, std::span<const std::size_t> runs,
                  std::span<double> gradient);

  /// Moves the mean to its optimum given the other parameters, which is in closed form. It
  /// allocates.
  void solve_mean(std::span<double> parameters);

  [[nodiscard]] NeuralParts parts(std::span<const double> parameters);
  /// That of the scores of parts().
  [[nodiscard]] ConstFloatView basis() const { return leading_.basis; }

 private:
  template <class T>
  MatrixView<T> mean_of(std::span<T> all) const;
  [[nodiscard]] RunBatch batch() const;
  [[nodiscard]] double noise_of(std::span<const double> parameters) const;

  bool set_features(std::span<const double> parameters, std::span<const std::size_t> runs);
  double expected_misfit(std::span<const double> parameters, std::span<const std::size_t> runs,
                         std::span<double> gradient);
  void features_backward(std::span<const double> parameters, std::span<double> gradient);

  const TrainingSet& data_;
  LeadingScores leading_;
  LatentRuns latent_;
  AnchorWeights weights_;
  KroneckerCovariance covariance_;
  Layout layout_;

  std::size_t batch_runs_ = 0;
  Matrix<double> x_;
  std::vector<double> spacing_;
  Matrix<double> h_, h_gradient_, weighted_h_;

  Matrix<double> features_, features_gradient_, residual_;
};

}  // namespace ifc
