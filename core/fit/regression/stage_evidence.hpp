#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "fit/regression/kernel_gram.hpp"
#include "fit/regression/stage_plan.hpp"
#include "ifc/options.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/objective.hpp"

namespace ifc {

/// The parts of a step's prior covariance over the inputs.
enum Term : std::size_t {
  kSmooth,  ///< The kernel's squared exponential,
  kFine,    ///< and the one at its finer scale.
  kNoise,
  kConstant,
  kLinear,
  kField,  ///< Products of the coarser stage's centred fields.
  kStep,   ///< Products of the coarser stage's steps.
  kTerms,
};

/// A stage's prior. Its step is  shares[0] y_coarser + shares[1] step_coarser + a Gaussian process.
struct StagePrior {
  static constexpr std::size_t kRegressors = 2;

  InputKernel kernel;
  std::array<double, kTerms> variances{};
  std::array<double, kRegressors> shares{};
  /// Set if the stage ignores the coarser ones. Its shares are then -1 and 0.
  bool fresh = false;

  [[nodiscard]] double kernel_variance() const { return variances[kSmooth] + variances[kFine]; }
};

/// What a sample of a stage's runs shows, given the coarser stages.
struct StageSample {
  StageSample(std::size_t runs, std::size_t inputs, std::size_t components, std::size_t regressors);

  /// Block 0 is the step, the runs' scores less the coarser stage's. Blocks 1 and 2 are that
  /// stage's scores and its own step, as far as there are such stages.
  [[nodiscard]] View block(std::size_t index) {
    return columns.view().col_range(index * components, components);
  }

  std::size_t components;
  /// How many of those there are: none at a fresh start, and one just after.
  std::size_t regressors;
  Matrix<double> x;
  Matrix<double> columns;
  /// The covariance of the coarser stage's error at these runs.
  Matrix<double> carried;
  std::span<const std::size_t> unpaired = {};  ///< As in its StagePlan::Stage.
  /// The terms from kLinear on, each of about unit size. One that does not apply is empty.
  std::array<Matrix<double>, kTerms - kLinear> shapes;
};

/// The negative log evidence of a stage's prior, per node, with the basis integrated out and the
/// shares at their optimum:  log det C + tr(R^T C^-1 R),  plus a Gaussian penalty.
///
/// The parameters are the KernelGram's, then each term's log variance relative to the mean square
/// of the step.
class StageEvidence : public Objective {
 public:
  /// `kernel` is the first guess, and `limits` must outlive it.
  StageEvidence(StageSample sample, const InputKernel& kernel, std::span<const InputLimits> limits,
                const Ingredients& ingredients);

  [[nodiscard]] static std::size_t parameter_count(const InputKernel& kernel) {
    return KernelGram::parameter_count(kernel) + kTerms;
  }
  [[nodiscard]] StageSample& sample() { return sample_; }
  [[nodiscard]] const StageSample& sample() const { return sample_; }

  /// Call once the sample is filled. The penalty is centred firmly on the kernel's parameters in
  /// `learned`, those of the coarser stage; with none, loosely on the first guess. Returns a good
  /// place to start.
  std::span<const double> begin(std::span<const double> learned);

  /// `gradient` may be empty.
  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// The step's variance over that of the stage's own field, where there is a coarser stage.
  [[nodiscard]] double step_share() const;

  /// These describe the last evaluation.
  [[nodiscard]] const StagePrior& prior() const { return prior_; }
  /// Fills a row with the error of each run of each fold in turn, when predicted without the fold.
  void held_out_errors(std::span<const Runs> folds, View errors) const;
  /// The mean square leave-one-out error. It makes no allocation.
  [[nodiscard]] double left_out_square() const;

 private:
  [[nodiscard]] bool can_bend(std::size_t i) const {
    return ingredients_.warped_inputs && !limits_[i].has_two_values;
  }
  void set_centre(std::span<const double> learned);
  void choose_start();
  void guess_ridges(double length);
  void set_prior(std::span<const double> parameters);
  void form_covariance();
  [[nodiscard]] std::size_t shares_used() const;
  double regress();
  void differentiate(std::span<double> gradient);
  double penalise(std::span<const double> parameters, std::span<double> gradient) const;

  StageSample sample_;
  InputKernel guess_;
  std::span<const InputLimits> limits_;
  Ingredients ingredients_;
  StagePrior prior_;
  double step_square_ = 1;
  bool inherits_ = false;
  std::array<double, kTerms> least_variances_{};
  std::vector<double> centre_, start_, trial_;
  std::vector<double> precision_;
  Cholesky factor_;
  KernelGram gram_;
  Matrix<double> covariance_;
  Matrix<double> solved_;
  std::vector<double> inverse_diagonal_, ones_;
};

}  // namespace ifc
