#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "data/runs.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// Compares a few finer runs with what some coarser ones give at the same inputs.
class LevelPair {
 public:
  /// Gives as many numbers for each run.
  using Measure = std::function<std::vector<double>(RunId)>;

  /// The dataset must outlive this.
  LevelPair(const Dataset& dataset, std::vector<RunId> coarse, std::vector<RunId> fine);

  [[nodiscard]] const std::vector<RunId>& coarse() const { return coarse_; }
  /// Those whose inputs were also run coarsely come first, and then those among the coarse runs.
  [[nodiscard]] const std::vector<RunId>& fine() const { return fine_; }
  /// How many of them can be compared, being one or the other.
  [[nodiscard]] std::size_t comparable() const { return comparable_; }
  /// Of one input in the coarse runs.
  [[nodiscard]] double low(std::size_t input) const { return low_[input]; }
  [[nodiscard]] double high(std::size_t input) const { return high_[input]; }
  [[nodiscard]] bool is_within(std::size_t input, double value) const;
  [[nodiscard]] bool has_coarse_run_at(std::span<const double> x) const;

  /// A row for each run.
  [[nodiscard]] Matrix<double> inputs(std::span<const RunId> runs) const;
  static Matrix<double> measure(std::span<const RunId> runs, const Measure& measure);
  /// The measure of the coarse run at each row of x, or else a rough fit's.
  [[nodiscard]] Matrix<double> expect(ConstView x, const Measure& of_run) const;

 private:
  [[nodiscard]] const RunId* coarse_run_at(std::span<const double> x) const;
  [[nodiscard]] Matrix<double> scaled_inputs(ConstView x) const;

  const Dataset& dataset_;
  std::vector<RunId> coarse_, fine_;
  std::vector<double> low_, high_;
  std::size_t comparable_ = 0;
};

std::vector<RunId> runs_of_level(const Dataset& dataset, std::size_t level);

}  // namespace ifc
