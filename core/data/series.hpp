#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "ifc/dataset.hpp"

namespace ifc {

/// Whether they are finite, and each is above the last.
inline bool rise_strictly(std::span<const double> times) {
  return std::all_of(times.begin(), times.end(), [](double time) { return std::isfinite(time); }) &&
         std::adjacent_find(times.begin(), times.end(), std::greater_equal()) == times.end();
}

/// Whether a grid is a line along time, as a probe's history is.
inline bool is_time_line(const Grid& grid) {
  return grid.axis_names.size() == 1 &&
         (grid.axis_names[0] == "t" || grid.axis_names[0] == "time" ||
          grid.axis_names[0] == "Time");
}

/// The rising times of such a line, and the node of each. Of nodes at one time, the last counts.
struct LineTimes {
  LineTimes(const Grid& grid, Centering centering);

  /// The polynomial through that many of a channel's values. Past either end it is held.
  [[nodiscard]] double at(double time, const double* values, std::size_t knots = 2) const;

  std::vector<double> times;
  std::vector<std::size_t> nodes;
};

/// Throws an Error unless a level has a series for each run, or like the first level none.
void check_series(const Dataset& dataset, std::size_t level);
/// Throws an Error, which names the source, unless they suit a series.
void check_times(std::span<const double> times, const std::string& source);

/// The rows of the runs that hold NaN or Inf at any step.
std::vector<std::size_t> nonfinite_series(const Level& level, std::size_t channels);

/// A series in memory. `values` is (times, channels, nodes).
std::shared_ptr<const Series> held_series(std::vector<double> times, FieldValues values,
                                          std::string source = {});

/// All the steps of one, which have that many values each.
FieldValues read_steps(const Series& series, std::size_t field_size, bool as_floats);

/// A level's series as arrays: (runs, times), and (runs, times, channels, nodes). NaN fills both
/// after a run's last step.
struct StackedSeries {
  std::vector<double> times;
  FieldValues steps;
};
StackedSeries stacked_series(const Level& level, std::size_t channels);

/// At most `most` of its steps, spread from the first to the last.
std::shared_ptr<const Series> thinned(std::shared_ptr<const Series> series, std::size_t most);

/// Such as "run.pvd at time 0.5".
std::string step_name(const Series& series, std::size_t step);

}  // namespace ifc
