#pragma once

#include <span>
#include <vector>

#include "base/stored.hpp"
#include "data/spaces.hpp"

namespace ifc {

/// False only in the WebAssembly module that every page downloads, which so leaves out the code for
/// series and for regions.
bool has_all_features();

/// Which times a study's runs have seen.
struct Timing {
  /// The runs' steps were carried to these.
  std::vector<double> knots;
  /// A row for each input that was run, or one for all if they agree: its scaled values, its first
  /// and its last time, and for a line along time, each channel's rate of change at its end.
  Matrix<double> runs;
  std::size_t inputs = 0;

  static Timing load(const PartReader& file, const ModelInfo& info, std::size_t inputs);
  void save(const PartWriter& file) const;
  [[nodiscard]] Timing with_rates_of(const Places& channels) const;

  /// The nearest time that the runs round some scaled inputs have seen.
  struct Seen {
    double time;
    double excess;        ///< From that to the time itself; 0 if that is only rounding.
    const double* rates;  ///< Of the run that saw it.
  };
  [[nodiscard]] Seen nearest_seen(std::span<const double> x, double time) const;
};

}  // namespace ifc
