#pragma once

#include <cstddef>
#include <vector>

#include "fit/study/run_layout.hpp"

namespace ifc {

/// How each run's values compare with what the others imply: the coarser runs at or near its
/// inputs, and the steps from those to the other runs of its tier.
class Departures {
 public:
  /// `values` has a row for each run. Those that are `ignored` get an expectation, and inform none.
  /// The layout must outlive this.
  Departures(const RunLayout& layout, Matrix<double> values, const std::vector<bool>& ignored);

  [[nodiscard]] const Matrix<double>& values() const { return values_; }
  [[nodiscard]] const Matrix<double>& expected() const { return expected_; }
  /// The distance between those two.
  [[nodiscard]] double of(std::size_t run) const;
  /// The median of that in the run's tier.
  [[nodiscard]] double usual(std::size_t run) const { return usual_[run]; }
  /// Against that, or the coarsest tier's: an outlier among a few runs raises all their errors.
  [[nodiscard]] bool is_unusual(std::size_t run) const;
  /// The median distance of a run from the middle of them all.
  [[nodiscard]] double spread() const { return spread_; }
  /// Whether the coarsest runs say next to nothing of each other.
  [[nodiscard]] bool is_noise() const { return is_noise_; }
  /// Of the angle between two runs' departures.
  [[nodiscard]] double cosine(std::size_t a, std::size_t b) const;
  /// The length of their sum.
  [[nodiscard]] double sum_of(std::size_t a, std::size_t b) const;

  /// The runs that depart far more than the rest of their tier.
  [[nodiscard]] const Runs& apart() const { return apart_; }
  /// Pairs of runs that have each other's values.
  [[nodiscard]] const Runs& swapped() const { return swapped_; }
  /// Whether it is in none of those, and not ignored.
  [[nodiscard]] bool is_sound(std::size_t run) const { return !is_set_aside_[run]; }

 private:
  class TierFit;

  /// Returns the coarser runs that turn out to be the cause, if any; nothing else holds then.
  Runs screen(const RunRange& tier);
  [[nodiscard]] bool are_swapped(const Runs& pair, const TierFit& rest) const;
  [[nodiscard]] Runs coarser_causes(const Runs& apart) const;
  void set_aside_wide_steps(Runs& sample);
  /// `surprise` is the usual error over the fit's deviation.
  void pass_on(const RunRange& tier, const TierFit& fit, double surprise);

  const RunLayout& layout_;
  Matrix<double> values_, expected_;
  /// At each run's inputs: the values of the last tier that was screened, and the step to those.
  Matrix<double> coarser_, coarser_step_;
  std::vector<double> carried_;  ///< How far off those values may be, where no run gave them.
  std::vector<double> usual_;
  double spread_ = 0;
  double widest_step_ = -1;  ///< To the last tier that was screened.
  bool is_noise_ = false;
  double tail_weight_ = 0;  ///< The coarsest tier's worst surprise over its median one.
  std::vector<bool> is_set_aside_;
  Runs apart_, swapped_;
};

}  // namespace ifc
