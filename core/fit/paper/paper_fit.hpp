#pragma once

#include <cstddef>
#include <memory>

#include "fit/fit.hpp"
#include "fit/training_set.hpp"

namespace ifc {

/// TrainOptions::iterations, or else the usual number for one of the paper's models.
std::size_t iteration_limit(ModelKind kind, const TrainOptions& options);

/// Trains the paper's model that `options` names. A network all but remembers its own runs, so no
/// formula gives its error. A brief second fit of the same model, without some runs, measures that.
std::unique_ptr<Fit> make_paper_fit(const TrainingSet& data, const TrainOptions& options);

}  // namespace ifc
