#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/cholesky.hpp"
#include "posterior/posterior.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/stage_functions.hpp"

namespace ifc {

/// One stage of the autoregression  step_t = a y_t-1 + b step_t-1 + g_t,  and the runs that observe
/// y_t. With f the mean of y_t-1 less `centre`, and d the mean of step_t-1, g_t has the covariance
///   rbf k(x, x') + constant + linear x . x' + field f . f' + step d . d'.
struct StageProcess {
  InputKernel kernel;
  double a = 0, b = 0;
  double rbf = 0, constant = 0, linear = 0, field = 0, step = 0;
  double noise = 0;
  std::vector<double> centre = {};  ///< Empty for zero.
  Matrix<double> x = {};            ///< (runs, inputs); it may have none.

  static StageProcess load(const PartReader& file, std::size_t inputs, std::size_t scores);
  void save(const PartWriter& file) const;
};

/// The variance of the error of the stages' means, in the joint Gaussian process of all the stages
/// (Kennedy and O'Hagan, 2000). A stage's mean knows its own runs and the coarser ones.
class StageCovariance {
 public:
  /// The factorisation is cubic in the runs of all the stages together.
  static constexpr std::size_t kMostRuns = 1024;

  /// `means` must outlive it. They may be empty, which leaves out the terms in f and d.
  StageCovariance(std::vector<StageProcess> stages, const StageFunctions& means);

  [[nodiscard]] std::span<const StageProcess> stages() const { return stages_; }

  /// Scratch memory, for one thread.
  class Evaluator {
   public:
    Evaluator(const StageCovariance& covariance, std::size_t batch);

    /// Of sum_t v_t step_t for a FidelityCurve's weights, noise included. Makes no heap allocation.
    void variance(ConstView x, std::span<const double> v, std::span<double> variances);

   private:
    friend class StageCovariance;

    void set_linear_features(ConstView x, std::size_t stages);
    void set_prior_rows(ConstView x, std::size_t stages);
    void covariance_with_runs(std::size_t level, View result) const;

    const StageCovariance& of_;
    Matrix<double> points_, h_, field_, step_;
    std::vector<Matrix<double>> linear_;  ///< g_t's covariance is rbf k + their products.
    std::vector<Matrix<double>> priors_;  ///< That covariance, with the runs from stage t on.
    Matrix<double> solved_, parts_;
    Matrix<double> rbfs_;  ///< rbf k(x, x), for each stage and run.
    std::vector<double> reach_;
  };

  /// Of the fields at x, (points, stage inputs), each at a stage of its own.
  [[nodiscard]] std::unique_ptr<Member::Joint> joint(ConstView x,
                                                     std::span<const std::size_t> stages) const;

 private:
  class Joint;

  /// Replaces weights on the steps by those on the independent processes g_t.
  void carry_back(std::span<double> weights) const;

  std::vector<StageProcess> stages_;
  const StageFunctions& means_;
  std::vector<std::size_t> starts_;  ///< Of each stage's runs, and their end.
  Matrix<double> loadings_;          ///< Row t holds the weight of each g in y_t.
  /// For each stage, its kernel's centres and its linear features at the runs from that stage on.
  std::vector<Matrix<double>> centres_, run_features_;
  Cholesky factor_;
};

}  // namespace ifc
