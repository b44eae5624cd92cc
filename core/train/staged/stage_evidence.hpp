#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "ifc/train.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/objective.hpp"
#include "posterior/staged/input_kernel.hpp"
#include "train/calibration.hpp"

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
  std::size_t regressors;
  Matrix<double> x;
  Matrix<double> columns;
  /// The covariance of the coarser stage's error at these runs.
  Matrix<double> carried;
  /// The terms from kLinear on, each of about unit size. One that does not apply is zero.
  std::array<Matrix<double>, kTerms - kLinear> shapes;
};

/// The negative log evidence of a stage's prior, per node, with the basis integrated out and the
/// shares at their optimum:  log det C + tr(R^T C^-1 R),  plus a Gaussian penalty.
///
/// The parameters are a log rate and a bend for each input, then each term's log variance relative
/// to the mean square of the step.
class StageEvidence : public Objective {
 public:
  /// `kernel` gives the inputs' ranges.
  StageEvidence(StageSample sample, const InputKernel& kernel, const Ingredients& ingredients);

  [[nodiscard]] static std::size_t parameter_count(std::size_t inputs) {
    return 2 * inputs + kTerms;
  }
  [[nodiscard]] StageSample& sample() { return sample_; }
  [[nodiscard]] const StageSample& sample() const { return sample_; }

  /// Call once the sample is filled. The penalty is centred on the rates and bends of `guess`,
  /// firmly if a coarser stage learned them. Returns a good place to start.
  std::span<const double> begin(const InputKernel& guess, bool learned);

  /// `gradient` may be empty.
  double evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// These describe the last evaluation.
  [[nodiscard]] const StagePrior& prior() const { return prior_; }
  /// Each run's error when predicted from the others.
  [[nodiscard]] LeftOutErrors left_out_errors() const;
  /// The square of one of them, and their mean square. These make no allocation.
  [[nodiscard]] double left_out_square(std::size_t run) const;
  [[nodiscard]] double left_out_square() const;

 private:
  void choose_start();
  void set_prior(std::span<const double> parameters);
  void form_covariance();
  double regress();
  void differentiate(std::span<double> gradient);
  void differentiate_kernel(std::span<double> gradient);

  StageSample sample_;
  Ingredients ingredients_;
  StagePrior prior_;
  double step_square_ = 1;
  std::array<double, kTerms> least_variances_{};
  std::vector<double> centre_, start_, trial_;
  std::vector<double> precision_;
  Cholesky factor_;
  Matrix<double> points_, centres_, pulls_;
  std::array<Matrix<double>, InputKernel::kScales> scales_;
  Matrix<double> covariance_;
  Matrix<double> solved_;
  std::vector<double> inverse_diagonal_, row_sums_;
};

/// The mean square error at the finest stage that leaving runs out suggests.
double left_out_square(std::span<const StageEvidence> stages);

}  // namespace ifc
