#pragma once

#include <span>
#include <vector>

#include "data/input_sampler.hpp"
#include "model/evaluation.hpp"
#include "model/model_parts.hpp"
#include "numerics/cholesky.hpp"

namespace ifc {

/// Where a study's runs fail: a Gaussian-process classifier over the inputs and the mesh, by
/// Laplace's approximation. Failures that lie anywhere, as a lost licence's do, mark no place.
class FailureMap {
 public:
  /// The model, which must outlive it, was trained on the dataset. Its absurd runs count as failed.
  FailureMap(const ModelParts& model, const Dataset& dataset);

  [[nodiscard]] bool has_failures() const { return !outcomes_.empty(); }

  /// The chance that a run succeeds, over that of a typical sound one, and at most 1.
  [[nodiscard]] double success(std::span<const double> x, double label) const;

  /// Where a model's error is averaged: over the space, but not where the finest runs fail.
  [[nodiscard]] Matrix<double> probes(const InputSampler& sampler, std::size_t count) const;

 private:
  struct Prior {
    std::vector<double> rates;  ///< Of each feature.
    double variance = 0;
  };
  struct Fitted {
    Prior prior;
    std::vector<double> weights, roots;  ///< Of the mean; and of the likelihood's curvature.
    Cholesky factor;
    double evidence = -HUGE_VAL;
  };

  [[nodiscard]] std::vector<double> features(std::span<const double> x, double label) const;
  [[nodiscard]] Fitted fit(Prior prior) const;
  [[nodiscard]] double chance(std::span<const double> point) const;

  const ModelParts& model_;
  Matrix<double> points_;
  std::vector<double> outcomes_;  ///< 1 for a run that is done, and 0 for one that failed.
  Fitted best_;
  double typical_ = 1;
};

}  // namespace ifc
