#pragma once

#include <cstddef>
#include <vector>

#include "numerics/cholesky.hpp"
#include "posterior/staged/staged_member.hpp"
#include "train/staged/stage_evidence.hpp"
#include "train/staged/stage_plan.hpp"

namespace ifc {

/// The Gaussian posterior of the weights on h(x), carried from stage to stage as a Kalman filter
/// in the fidelity. It works in weight space, so its cost is linear in the runs.
///
/// Each stage appends kernel features, whitened by a pivoted Cholesky factorisation over its own
/// and all finer runs. describe_next() and add_next() make no heap allocation.
class StageFilter {
 public:
  /// The plan and the scores, (runs, components), must outlive it.
  StageFilter(const StagePlan& plan, ConstView scores, const Ingredients& ingredients);

  /// Fills the sample of the first stage that has not been added.
  void describe_next(StageSample& sample);
  /// Conditions on all the runs of that stage. Follows describe_next().
  void add_next(const StagePrior& prior);

  /// Of the stages so far, with weights on the plain kernel values.
  [[nodiscard]] StageFunctions functions() const;
  /// The prior that stage t was added under, without its runs.
  [[nodiscard]] StageProcess process(std::size_t t, const StagePrior& prior) const;

 private:
  struct Stage {
    InputKernel kernel;
    std::vector<std::size_t> pivots;  ///< Counted from the stage's first run.
    std::size_t first_feature = 0;
    std::size_t features = 0;
    Matrix<double> weights;  ///< Of the whole field, not of the step.
    /// The coarser stage's mean field, and what gives its two shapes unit size.
    std::vector<double> centre;
    std::array<double, StagePrior::kRegressors> shape_scales = {};
  };

  /// The features so far at some runs, one run a column.
  ConstView gather_features(std::span<const std::size_t> runs);
  void set_coarser_shapes();
  double append_features(const InputKernel& kernel);
  void add_prior(const StagePrior& prior);
  void accumulate_normal_equations(View normal, View projection);
  void condition(double noise);

  const StagePlan* plan_;
  ConstView scores_;
  Ingredients ingredients_;
  std::vector<Stage> stages_;
  std::size_t added_ = 0;
  std::size_t features_;

  Matrix<double> h_;  ///< (features, runs); a stage's rows hold nothing for coarser runs.
  Matrix<double> covariance_;
  /// The weights of the coarser stage's centred field and of its step.
  std::array<Matrix<double>, StagePrior::kRegressors> shapes_;

  Cholesky root_, normal_factor_;
  Matrix<double> points_, centres_;
  std::vector<double> remaining_;
  Matrix<double> gathered_, whitened_, block_scores_, normal_, projection_;
};

}  // namespace ifc
