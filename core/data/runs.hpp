#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ifc/dataset.hpp"

namespace ifc {

struct RunId {
  std::size_t level = 0;
  std::size_t row = 0;

  bool operator<(const RunId& other) const {
    return std::pair(level, row) < std::pair(other.level, other.row);
  }
};

/// A number that grows with accuracy, whatever the labels measure.
inline double fineness(FidelityKind kind, double label) {
  return kind == FidelityKind::spacing ? -label : label;
}

inline std::span<const double> inputs_of(const Dataset& dataset, RunId run) {
  const Level& level = dataset.levels[run.level];
  return std::span(level.x).subspan(run.row * level.input_count(), level.input_count());
}

/// Indices into dataset.levels, coarse to fine. Equal labels keep their order.
std::vector<std::size_t> levels_by_fineness(const Dataset& dataset);

/// All the runs, in that order.
std::vector<RunId> runs_by_fineness(const Dataset& dataset);

/// The runs with the finest label. Where nearly every run has a label of its own, the finest fifth.
std::vector<RunId> finest_runs(const Dataset& dataset);

/// Numbers the design points: runs, as [level][row], get the same number when each of their inputs
/// differs by at most `tolerance` times its range, or by `rounding` times its size where that is
/// under a thousandth of the range.
std::vector<std::vector<std::size_t>> design_points(const Dataset& dataset, double tolerance,
                                                    double rounding);

/// The file that a level's inputs or fields came from, or else its place and label.
std::string x_name(const Dataset& dataset, std::size_t level);
std::string y_name(const Dataset& dataset, std::size_t level);
/// Its own file or line, or else such as "row 3 of x.npy".
std::string run_name(const Dataset& dataset, RunId run);

/// `rows` must rise, and hold one at least.
void erase_runs(Level& level, const std::vector<std::size_t>& rows);

}  // namespace ifc
