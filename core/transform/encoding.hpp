#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/stored.hpp"
#include "ifc/dataset.hpp"

namespace ifc {

/// Turns a label of any kind into s, the spacing relative to the coarsest level: 1 there, and 0
/// in the converged limit.
struct FidelityScale {
  /// s = ((coarsest - origin) / (label - origin))^rate, or exp(-rate (label - coarsest)).
  bool exponential = false;
  double coarsest = 1;
  double origin = 0;
  double rate = 1;

  /// `labels` are distinct, coarse to fine. `counts_nodes` says that a mesh of n has n - 1 cells.
  static FidelityScale fit(FidelityKind kind, std::span<const double> labels, bool counts_nodes);

  /// NaN for a label that names no mesh.
  [[nodiscard]] double spacing(double label) const;
};

/// m = (1 - s^q) / (1 - s_finest^q): 0 at the coarsest level, 1 at the finest, and nearly linear
/// in the discretisation error when q is the order of convergence. A single level has m = 0.
struct Fidelity {
  double value = 0;
  double slope_in_order = 0;  ///< dm/dq
};
Fidelity fidelity(double spacing, double finest_spacing, double order);

/// Carries scaled inputs z at a spacing s to those that mean the same at the finest trained mesh:
/// z + (s - finest) (shift + stretch z).
struct InputDrift {
  double finest = 1;
  Matrix<double> rates;  ///< (inputs, 2): shift and stretch. Zero for most studies.

  void align(double spacing, View scaled) const;
};

/// Maps a query to a posterior's coordinates. It is learned from the training runs alone.
struct Encoding {
  /// The standard deviation of each scaled input.
  static constexpr double kInputSpread = 0.3;

  FidelityScale fidelity;
  /// scaled x = (x - input_centre) * input_gain; the gain of a constant input is 0.
  std::vector<double> input_centre;
  std::vector<double> input_gain;
  InputDrift drift;

  static Encoding load(const PartReader& file, std::size_t inputs);
  void save(const PartWriter& file) const;

  /// Of scaled input i in the input itself, with the drift.
  [[nodiscard]] double slope(std::size_t i, double spacing) const {
    return input_gain[i] * (1 + (spacing - drift.finest) * drift.rates(i, 1));
  }
  /// Without the drift.
  void scale_inputs(std::span<const double> x, View scaled) const;
};

}  // namespace ifc
