#pragma once

#include <span>
#include <vector>

#include "fit/alignment/registration.hpp"
#include "fit/channel_fit.hpp"

namespace ifc {

/// Takes each run through its map, and splits it into an aligned field and a rest.
class AlignedRuns {
 public:
  /// `maps` has a row for every run. The other arguments must outlive it.
  AlignedRuns(const ModelInfo& info, const Raster& raster, Registration& registration,
              std::span<const ChannelRuns> channels, Matrix<double> maps, Executor* executor);

  // Call these in turn. Several threads may align or split different runs at once.

  void choose_detail();
  void align(std::span<const std::size_t> runs);
  /// Fills in what a run does not see, from those that do.
  void complete();
  void split(std::span<const std::size_t> runs);

  [[nodiscard]] Matrix<float> map_of(std::size_t run) const;

  WarpFrame frame;
  Matrix<float> nodes;  ///< In the unit box.
  /// For each channel, a row for each run: the aligned field's values at the knots, and in the end
  /// its spline; and what that leaves of the run.
  std::vector<std::vector<float>> fields, rests;
  /// Of an aligned field's coefficients: less where few runs see them.
  std::vector<double> gains;

 private:
  const Raster& raster_;
  Registration& registration_;
  std::span<const ChannelRuns> channels_;
  Matrix<double> maps_;
  Matrix<float> limits_;  ///< On coefficients: a lower, negated, and an upper row for each channel.
  Executor* executor_;
};

}  // namespace ifc
