#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "fit/paper/latent_runs.hpp"
#include "fit/paper/neural_fit.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/objective.hpp"
#include "posterior/neural_member.hpp"

namespace ifc {

/// IFC-GPODE with the bases integrated out. Every node has the covariance
///   C[n, n'] = sum over groups of kappa(m_n, m_n') f_n . f_n' + noise(tier of n) [n = n'],
/// for the groups f = h / sqrt(K), the inputs times their relevance, and 1. The loss is
///   (log det C + tr(C^-1 Y Y^T) / d) / runs + decay |parameters before the noise's|^2.
class CollapsedLoss : public Objective {
 public:
  static constexpr std::size_t kGroups = 3;
  static constexpr double kNoiseFloor = 1e-6;
  /// The floor also has this share of the tier's prior variance, or rounding would swamp C.
  static constexpr double kRelativeFloor = 1e-9;
  static constexpr double kDecay = 1e-4;

  /// Where each part of the parameters starts, after the latent functions'. All are logarithms.
  struct Layout {
    std::size_t kernels;  ///< The length, and the smooth and rough variances, of each group.
    std::size_t relevance;
    std::size_t noise;  ///< Of each tier, above the floor.
    std::size_t count;
  };

  /// `data` must outlive it.
  CollapsedLoss(const TrainingSet& data, std::size_t rank);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::size_t parameter_count() const { return layout_.count; }
  [[nodiscard]] LatentRuns& latent() { return latent_; }
  [[nodiscard]] std::vector<double> initial_parameters(Random& random) const;
  [[nodiscard]] FidelityKernel kernel(std::span<const double> parameters, std::size_t group) const;

  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// Raises the integrator's steps as needed. True if the loss changed.
  bool refine(std::span<const double> parameters);

  NeuralParts parts(std::span<const double> parameters);

 private:
  /// A group's columns of a matrix that has `repeats` for each feature.
  [[nodiscard]] View group_of(Matrix<double>& matrix, std::size_t group, std::size_t repeats) const;

  bool set_features(std::span<const double> parameters);
  double linear_evidence(ConstView f, View y, View f_gradient);
  double evidence(std::span<const double> parameters, std::span<double> gradient);
  void features_backward(std::span<const double> parameters, std::span<double> gradient);

  const TrainingSet& data_;
  LatentRuns latent_;
  std::array<std::size_t, kGroups + 1> starts_;
  std::vector<AnchorWeights> weights_;
  Layout layout_;
  std::vector<double> gains_;
  std::vector<double> noise_;            ///< Of each tier.
  Matrix<double> base_, base_gradient_;  ///< The groups' features side by side.
  Matrix<double> features_, features_gradient_;
  Matrix<double> scores_;
  Matrix<double> gram_;
  Cholesky factor_;
  Matrix<double> mean_;  ///< Of the weights' posterior, in the last evaluation.
};

/// IFC-GPODE with network features, and its bases integrated out exactly.
class PlainFit : public LbfgsFit<CollapsedLoss> {
 public:
  PlainFit(const TrainingSet& data, const TrainOptions& options)
      : LbfgsFit(options, data, options.rank), data_(data) {}

  [[nodiscard]] NeuralModel model() override;

  /// These networks and kernels, with the posterior given some runs in the same tiers. Its scores
  /// are their components.
  [[nodiscard]] NeuralParts given(const TrainingSet& runs);

 private:
  const TrainingSet& data_;
};

}  // namespace ifc
