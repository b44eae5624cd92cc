#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "numerics/cholesky.hpp"
#include "posterior/staged/fidelity_curve.hpp"
#include "posterior/staged/input_kernel.hpp"
#include "posterior/surrogate.hpp"

namespace ifc {

/// How the error of one stage's step grows away from its runs: the predictive variance of a
/// Gaussian process on them, times a gain that matches it to the leave-one-out errors.
class InputSpread {
 public:
  /// The prior variances of a constant, a slope, the kernel and noise; the gain; and the multiples
  /// of the coarser field and step that are in this step, and bring their errors with them.
  enum Setting : std::size_t {
    kConstant,
    kLinear,
    kKernel,
    kNoise,
    kGain,
    kFieldShare,
    kStepShare,
    kSettings
  };
  using Settings = std::array<double, kSettings>;

  /// The runs are the features' centres.
  InputSpread(KernelFeatures runs, const Settings& settings);

  [[nodiscard]] const KernelFeatures& runs() const { return runs_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  void set_gain(double gain) { settings_[kGain] = gain; }

  /// At one input, without the noise. `point` and `column` are scratch for a kernel point and a
  /// value per run.
  [[nodiscard]] double variance(ConstView x, View point, std::span<double> column) const;
  /// Each run's variance given the others, before the gain.
  [[nodiscard]] std::vector<double> left_out_variances() const;

 private:
  void covariance(ConstView x, View points, View result) const;

  KernelFeatures runs_;
  Settings settings_;
  Cholesky factor_;
};

/// An error that depends on the spacing alone: a variance, linear between knots, times a profile.
struct SpacingSpread {
  Matrix<double> knots;        ///< Rows of (spacing, variance), the spacing rising.
  std::vector<float> profile;  ///< Over the d outputs.

  /// The first knot's value below it; above the last, the last segment continues if it rises.
  [[nodiscard]] double variance(double spacing) const;
};

/// The variance of a model's error in the standardised fields, for every model kind:
///   (floor + sum_t a_t(s)^2 stages_t(x) + noise(s)) profile + sum_k spacings_k(s) profile_k,
/// where a_t is how much of stage t's error reaches the prediction.
struct Band {
  FidelityCurve curve;
  std::vector<InputSpread> stages;
  double floor = 0;
  std::vector<float> profile;
  std::vector<SpacingSpread> spacings;

  static Band load(const TensorFileReader& file, SurrogateShape shape);
  void save(TensorFileWriter& file) const;
};

/// The scratch memory of a Band, which must outlive it.
class BandEvaluator {
 public:
  explicit BandEvaluator(const Band& band);

  /// For one row of scaled inputs. Makes no heap allocation.
  void evaluate(ConstView x, double spacing, std::span<double> variance);

 private:
  const Band& band_;
  Matrix<double> input_;
  Matrix<double> point_;
  std::vector<double> shares_;
  std::vector<double> column_;
};

}  // namespace ifc
