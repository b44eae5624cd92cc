#pragma once

#include <vector>

#include "fit/training_set.hpp"

namespace ifc {

/// One part's standardised fields on the finest grid, each divided by its run's scale.
struct StandardFields {
  std::vector<float> values;  ///< (runs, d)
  /// Below 1 only for runs that are so much smaller than the largest that they would lose digits.
  std::vector<double> run_scales;
};

/// Returns the fields of each of the study's parts, and sets its field_scale.
std::vector<StandardFields> standardise(const Dataset& dataset, const TrainOptions& options,
                                        PreparedStudy& study);

}  // namespace ifc
