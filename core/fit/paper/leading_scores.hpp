#pragma once

#include <cstddef>
#include <vector>

#include "fit/training_set.hpp"

namespace ifc {

/// How many of the first `most` components hold all but a billionth of their variance.
std::size_t significant_components(const TrainingSet& data, std::size_t most);

/// The components of the fields that a basis of rank K is built from, and what they leave out.
struct LeadingScores {
  LeadingScores(const TrainingSet& data, std::size_t rank);

  ConstView scores;
  ConstFloatView basis;
  /// The mean square, over its nodes, of the rest of each run's field.
  std::vector<double> remainder;
};

}  // namespace ifc
