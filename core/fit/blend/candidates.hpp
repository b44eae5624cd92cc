#pragma once

#include <span>
#include <vector>

#include "fit/blend/network_trial.hpp"
#include "fit/blend/regression_set.hpp"

namespace ifc {

/// A set's regressions, as one part sees them.
struct Source {
  const RegressionSet* set;
  std::span<Regression> regressions;
  /// The part's among the set's columns.
  std::size_t first_column;
  std::size_t columns;
};

struct Weighted {
  Regression* regression;
  double weight;
};

/// For each stage, the errors of the plan's folds in the part's components.
using StageErrors = std::vector<Matrix<double>>;

/// One way to predict a part: a regression of its field, or its size times its shape.
struct Candidate {
  Source source;
  std::vector<Weighted> log_sizes;  ///< Empty for a regression of the field.
  std::vector<Weighted> fields;     ///< Or shapes, of which there may be none.
  StageErrors errors = {};
  /// Its mean square error at the finest level, as the left-out runs suggest it.
  double score = 0;
  /// Its share of the blend, and a softer one, as a rival that the runs have not ruled out.
  double weight = 0;
  double plausibility = 0;

  [[nodiscard]] bool is_scaled() const { return !log_sizes.empty(); }
  /// Sets `errors` from those of its regressions.
  void find_errors();
  /// The coarsest stage that has any part in its finest level.
  [[nodiscard]] std::size_t first_stage() const;
  /// At each level, for the stages' inputs x: (runs, the part's components).
  [[nodiscard]] std::vector<Matrix<double>> levels_at(ConstView x) const;
};

/// Weighs every candidate of the sources. The first source is the part's own, and the network takes
/// its share of that one's first regression, which makes the first candidate.
std::vector<Candidate> weigh_candidates(std::span<const Source> sources,
                                        const NetworkShare& network);

/// The run of each row of a stage's errors.
std::vector<std::size_t> left_out_runs(const StagePlan::Stage& stage);

}  // namespace ifc
