#pragma once

#include <vector>

#include "fit/screen/rough_fit.hpp"
#include "fit/training_set.hpp"

namespace ifc {

/// How each run of a study compares with what the sound runs suggest for it.
struct Departures {
  /// What the runs of its tier, and the coarser ones, give at its inputs. A wild or ignored run has
  /// no part in that.
  EigenMatrix expected;
  /// For each run, the median norm of the departures in its tier.
  Eigen::ArrayXd usual;
  /// The runs that stand far apart from the rest of their tier, by a sizeable part of the spread.
  std::vector<std::size_t> wild = {};
  /// The median distance of a run from the middle of the values.
  double spread = 0;
};

/// `values` has a row for each run. Those that are `ignored` get an expectation, and inform none.
Departures find_departures(const TrainingSet& data, const EigenMatrix& values,
                           const std::vector<bool>& ignored);

}  // namespace ifc
