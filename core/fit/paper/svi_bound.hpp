#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/anchor_weights.hpp"
#include "fit/paper/kronecker_covariance.hpp"
#include "fit/paper/latent_runs.hpp"
#include "fit/paper/leading_scores.hpp"
#include "posterior/neural_member.hpp"

namespace ifc {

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
