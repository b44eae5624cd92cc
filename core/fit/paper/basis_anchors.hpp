#pragma once

#include <cstddef>
#include <vector>

#include "fit/training_set.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// The spacings at which IFC-ODE2 forms its basis in training. They are the levels after the first,
/// where the basis is nu itself. A tier of many levels has three, and its runs interpolate.
struct BasisAnchors {
  static constexpr std::size_t kMostPerGroup = 3;

  struct Group {
    RunRange runs;
    std::size_t first_anchor = 0;
    std::size_t anchors = 0;
  };

  explicit BasisAnchors(const TrainingSet& data);

  std::vector<Group> groups;
  std::vector<double> spacing;
  /// (runs, kMostPerGroup): each run's Lagrange weights for its group's anchors.
  Matrix<double> shares;
};

}  // namespace ifc
