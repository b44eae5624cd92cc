#pragma once

#include <span>

#include "fit/training_set.hpp"
#include "ifc/parallel.hpp"
#include "space/lattice.hpp"

namespace ifc {

/// A fixed covariance between runs, which says what is smooth while a warp is sought:
///
///   k = offset + k_x + steps (step_offset + step_share k_x),   k_x = linear x . x' + rbf e
///
/// `steps` is that of the changes with the spacing, which are 0 at the finest level.
struct RunPrior {
  double offset = 0, linear = 0, rbf = 0;
  double length = 1;  ///< Of e, where 1 is about the design's width.
  double step_offset = 0, step_share = 0;
  double step_correlation = 0;  ///< Between one level's step and the next.
  double nugget = 0;

  /// Without the nugget.
  [[nodiscard]] Matrix<double> between(const TrainingSet& design, std::span<const std::size_t> rows,
                                       std::span<const std::size_t> columns) const;
  [[nodiscard]] Matrix<double> among(const TrainingSet& design, const Runs& runs) const;
  /// The inverse of that.
  [[nodiscard]] Matrix<double> precision(const TrainingSet& design, const Runs& runs) const;
};

/// Broad, so that the few runs that see a place can show how it follows the inputs.
inline constexpr RunPrior kCompletionPrior{.offset = 100,
                                           .linear = 1,
                                           .rbf = 0.1,
                                           .step_offset = 0.01,
                                           .step_share = 0.03,
                                           .nugget = 1e-3};

/// Takes the mean over the runs out of a covariance, or out of what a precision sees.
Matrix<double> centred(Matrix<double> square);

/// Where a run's map leaves the domain, its aligned field is the value at the edge, which is wrong
/// by more the further out it is. This corrects such values by the runs that see the place.
class Completion {
 public:
  /// The design must outlive it.
  Completion(const TrainingSet& design, Runs runs);

  /// The gaps are (runs, the lattice's knots), and so is each channel.
  void complete(const Lattice& lattice, ConstFloatView gaps, std::span<const FloatView> channels,
                Executor* executor) const;
  /// Of its runs, for predicting another.
  [[nodiscard]] Matrix<float> weights(std::size_t run) const;

 private:
  const TrainingSet& design_;
  Runs runs_;
  Matrix<double> precision_;
};

}  // namespace ifc
