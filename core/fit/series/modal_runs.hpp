#pragma once

#include <memory>
#include <vector>

#include "data/spaces.hpp"
#include "fit/fit.hpp"
#include "fit/series/snapshot_basis.hpp"

namespace ifc {

/// Reads some series once, and keeps each as the amplitudes of a few modes.
class ModalRuns {
 public:
  /// A step has several fields side by side, of these sizes, and each gets a basis. The first step
  /// of the first run is their reference, so that run should be a small one. Values that came as
  /// floats have fewer digits to keep.
  ModalRuns(std::vector<std::shared_ptr<const Series>> runs, Places sizes, bool of_floats,
            Executor* executor);
  ModalRuns(const ModalRuns&) = delete;

  /// The rest holds once these are done.
  Steps steps;

  std::vector<SnapshotBasis> bases;

  [[nodiscard]] std::span<const double> times(std::size_t run) const { return times_[run]; }
  /// (times, modes)
  [[nodiscard]] Matrix<double> amplitudes(std::size_t run, std::size_t field) const {
    return bases[field].amplitudes(starts_[run], times_[run].size());
  }

 private:
  void begin_run(std::size_t run);
  void add_block(std::size_t first, std::size_t count);

  std::vector<std::shared_ptr<const Series>> runs_;
  Places sizes_, starts_;
  std::size_t step_size_;
  bool of_floats_;
  Executor* executor_;
  std::vector<std::vector<double>> times_;
  Series::Reader read_;
  std::vector<double> scales_;  ///< Of each field of the current run.
  Matrix<float> block_;
};

}  // namespace ifc
