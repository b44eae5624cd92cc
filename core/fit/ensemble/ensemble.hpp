#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fit/ensemble/network_trial.hpp"
#include "fit/ensemble/regression_set.hpp"
#include "fit/fit.hpp"

namespace ifc {

struct Weighted {
  const Regression* regression;
  double weight;
};

/// One way to predict a part: a regression of its field, or its size times its shape.
struct Candidate {
  const RegressionSet* set;
  /// The part's among the set's columns.
  std::size_t first_column, columns;
  std::vector<Weighted> log_sizes = {};  ///< Empty for a regression of the field.
  std::vector<Weighted> fields = {};     ///< Or shapes, of which there may be none.
  /// Null unless the neural ODE takes a share of this one.
  const NetworkShare* network = nullptr;
  double weight = 1;

  [[nodiscard]] bool is_scaled() const { return !log_sizes.empty(); }
  /// The part's columns of one of the set's matrices, or rows.
  [[nodiscard]] ConstView own(ConstView all) const { return all.col_range(first_column, columns); }
  [[nodiscard]] ConstView own(const std::vector<double>& row) const {
    return {&row[first_column], 1, columns};
  }
  /// As FittedStages::errors, in the part's components.
  [[nodiscard]] Matrix<double> errors() const;
  /// At each level, for the stages' inputs x: (runs, the part's components).
  [[nodiscard]] std::vector<Matrix<double>> levels_at(ConstView x) const;
};

/// The candidates of one part, weighed by stacking.
struct Ensemble {
  /// `own` has the part alone. `joint` has it among the others, and may be null. All must outlive
  /// this.
  Ensemble(const TrainingSet& part, const RegressionSet& own, const RegressionSet* joint,
           std::size_t first_column, const NetworkShare& network);

  [[nodiscard]] std::vector<Matrix<double>> levels_at(ConstView x) const;
  /// The mean square error that it has from the coarsest stage.
  [[nodiscard]] double coarsest_square() const;
  /// Whether errors go with the field's size, as the weightier members have it.
  [[nodiscard]] bool is_relative() const;
  /// What errors are measured against, for each row of scores: its size, or else 1.
  [[nodiscard]] std::vector<double> scales_of(ConstView scores) const;
  /// Keeps a size from vanishing where a prediction passes through zero.
  [[nodiscard]] double least_size() const;

  /// Fits the curve through its levels, truncates its basis, and gives it its band.
  [[nodiscard]] FitResult assemble(const Ingredients& ingredients) const;

  const TrainingSet& data;
  const RegressionSet& set;
  const NetworkShare& network;
  std::vector<Candidate> members;  ///< Those with any weight.
  /// Each target of the part alone, by each kernel alone, and any network, whatever its weight.
  std::vector<Candidate> rivals;
  Matrix<double> errors;  ///< As a candidate's.
};

}  // namespace ifc
