#pragma once

#include <span>
#include <vector>

#include "data/runs.hpp"
#include "fit/training_set.hpp"
#include "model/timing.hpp"

namespace ifc {

/// Some runs' values at the same knots in time.
struct Histories {
  /// The first knot that a run sees, and the one after its last.
  struct Window {
    std::size_t first = 0, end = 0;
    [[nodiscard]] bool holds(std::size_t knot) const { return knot >= first && knot < end; }
  };

  Histories(std::size_t runs, std::size_t own_channels, std::vector<double> own_knots,
            std::size_t own_width);

  /// Interpolates one channel of a run, (times, at most the width). Beyond the times it is level.
  void set(std::size_t run, std::size_t channel, std::span<const double> times, ConstView own);
  [[nodiscard]] std::span<double> at(std::size_t run, std::size_t channel, std::size_t knot) {
    return values.row(run).subspan((channel * knots.size() + knot) * width, width);
  }

  /// A dataset with the levels and the inputs of another, whose fields are these on a grid of
  /// (knots, width). `runs` has the run of each row.
  [[nodiscard]] Dataset as_dataset(const Dataset& like, std::span<const RunId> runs) const;

  std::vector<double> knots;
  std::size_t channels, width;
  Matrix<double> values;  ///< (runs, channels, knots, width)
  std::vector<Window> windows;
};

/// Where a run has no steps, it takes those that the other runs imply. The design has a row for
/// each.
void continue_runs(Histories& histories, const TrainingSet& design, const TrainOptions& options);

/// The times of the longest of a design's finest runs; those of the others wherever their steps are
/// much shorter; and those of any run beyond them. The first of these three is `own`.
struct CommonTimes {
  CommonTimes(const TrainingSet& design, std::span<const std::span<const double>> times);

  std::vector<double> own, knots;
};

/// `ends` has a row for each of the design's runs, as a Timing's but for the inputs.
Timing timing_of(const TrainingSet& design, std::vector<double> knots, ConstView ends);

/// Adds to `sum` the interpolant through some rows.
void add_interpolant(std::span<const double> times, ConstView rows, double time,
                     std::span<double> sum);

}  // namespace ifc
