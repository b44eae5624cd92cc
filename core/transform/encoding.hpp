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

/// How an input becomes one or more of a posterior's columns.
struct InputForm {
  enum Kind {
    plain,
    logarithm,  ///< It goes on as a straight line below `size`.
    circle,     ///< A cosine and a sine, with the period `size`.
    one_hot,    ///< A column for each of the `words`.
  };
  Kind kind = plain;
  double size = 0;
  std::vector<double> words = {};

  static InputForm of(const InputInfo& input);
  [[nodiscard]] std::size_t columns() const {
    return kind == one_hot ? words.size() : kind == circle ? 2 : 1;
  }
  [[nodiscard]] double value(double x, std::size_t column) const;
  [[nodiscard]] double slope(double x, std::size_t column) const;
  /// The input that gives the nearest columns to these.
  [[nodiscard]] double restore(const double* values) const;
};

/// Maps a query to a posterior's coordinates. It is learned from the training runs alone.
struct Encoding {
  /// The standard deviation of each scaled column.
  static constexpr double kInputSpread = 0.3;

  FidelityScale fidelity;
  /// A scaled column is (its value - input_centre) * input_gain; the gain of a constant one is 0.
  /// A word's centre is its share of the runs.
  std::vector<double> input_centre;
  std::vector<double> input_gain;
  InputDrift drift;
  std::vector<InputForm> forms = {};  ///< Of each input.

  /// For that many plain inputs that are scaled already.
  static Encoding identity(std::size_t inputs);
  static Encoding load(const PartReader& file, const std::vector<InputInfo>& inputs);
  void save(const PartWriter& file) const;

  [[nodiscard]] std::size_t columns() const { return input_gain.size(); }
  /// For each column, the kind of the form that gives it.
  [[nodiscard]] std::vector<InputForm::Kind> column_kinds() const;
  /// x is (runs, inputs), and the result (runs, columns), without the drift.
  void scale_inputs(std::span<const double> x, View scaled) const;
  /// The inverse, for one run.
  void restore_inputs(std::span<const double> scaled, std::span<double> x) const;
  /// Turns one run's slopes in the scaled columns, with the drift, into those in its inputs.
  [[nodiscard]] Matrix<double> input_slopes(std::span<const double> x, double spacing,
                                            ConstView slopes) const;
};

}  // namespace ifc
