#pragma once

#include <cstddef>
#include <span>

#include "numerics/matrix.hpp"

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

}  // namespace ifc
