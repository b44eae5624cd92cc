#pragma once

#include <span>

#include "data/runs.hpp"
#include "fit/training_set.hpp"

namespace ifc {

/// True when each label is the number of nodes along an axis, which then has one cell fewer.
bool labels_count_nodes(const Dataset& dataset, Centering centering);

/// A training set with some runs, from coarse to fine, and as yet no outputs.
TrainingSet design_of(const Dataset& dataset, InputSpace space, std::span<const RunId> runs,
                      bool counts_nodes);

/// Sets the forms, the centres and the gains for some runs, (runs, inputs), and scales those.
Matrix<double> fit_input_scales(const std::vector<InputInfo>& inputs, ConstView x,
                                Encoding& encoding);

}  // namespace ifc
