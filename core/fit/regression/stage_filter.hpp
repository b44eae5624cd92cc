#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "fit/regression/stage_evidence.hpp"
#include "fit/regression/stage_plan.hpp"
#include "posterior/staged/stage_covariance.hpp"
#include "posterior/staged/stage_functions.hpp"

namespace ifc {

/// The Gaussian posterior of the weights on h(x), carried from stage to stage as a Kalman filter
/// in the fidelity. It works in weight space, so its cost is linear in the runs.
///
/// Each stage appends kernel features, whitened by a pivoted Cholesky factorisation over its own
/// and finer runs. describe_next() and add_next() make no heap allocation.
class StageFilter {
 public:
  /// The plan and the scores, (runs, components), must outlive it. `kernel` gives the form.
  StageFilter(const StagePlan& plan, StagePlan::Budget budget, ConstView scores,
              const InputKernel& kernel, const Ingredients& ingredients);

  /// Fills the sample of the first stage that has not been added, given the coarser stages, or as
  /// if there were none.
  void describe_next(StageSample& sample);
  void describe_next_afresh(StageSample& sample) const;
  /// Conditions on the runs of that stage.
  void add_next(const StagePrior& prior);

  /// Of the stages so far, with weights on the plain kernel values.
  [[nodiscard]] StageFunctions functions() const;
  /// The prior that stage t was added under, without its runs.
  [[nodiscard]] StageProcess process(std::size_t t, const StagePrior& prior) const;

 private:
  struct Stage {
    InputKernel kernel;
    std::vector<std::size_t> candidates;
    std::vector<std::size_t> pivots;  ///< Places among the candidates.
    Matrix<double> centres;           ///< As InputKernel::to_centres() gives them.
    /// The features are U^-T k(centres, x), for this upper triangle.
    Matrix<double> whitening;
    bool fresh = false;
    std::size_t first_feature = 0;
    std::size_t features = 0;
    Matrix<double> weights;  ///< Of the whole field, not of the step.
    /// The coarser stage's mean field, and what gives its two shapes unit size.
    std::vector<double> centre;
    std::array<double, StagePrior::kRegressors> shape_scales = {};
  };

  /// The features so far at some runs, one run a column.
  ConstView features_at(std::span<const std::size_t> runs);
  /// How many coarser shapes the next stage can draw on.
  [[nodiscard]] std::size_t regressors() const;
  void set_coarser_shapes();
  double append_features(const InputKernel& kernel);
  void add_prior(const StagePrior& prior);
  void accumulate_normal_equations(View normal, View projection);
  void condition(double noise);

  const StagePlan* plan_;
  std::size_t max_runs_;
  ConstView scores_;
  Ingredients ingredients_;
  std::vector<Stage> stages_;
  std::size_t added_ = 0;
  std::size_t features_;

  Matrix<double> covariance_;
  /// The weights of the coarser stage's centred field and of its step.
  std::array<Matrix<double>, StagePrior::kRegressors> shapes_;

  Cholesky root_, normal_factor_;
  Matrix<double> x_, points_, centres_, factor_;
  std::vector<double> remaining_;
  Matrix<double> gathered_, whitened_, block_scores_, normal_, projection_;
};

}  // namespace ifc
