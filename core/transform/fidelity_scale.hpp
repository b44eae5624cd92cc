#pragma once

#include <span>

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

}  // namespace ifc
