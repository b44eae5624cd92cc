#pragma once

#include <memory>

#include "train/fit.hpp"
#include "train/training_set.hpp"

namespace ifc {

inline std::size_t iteration_limit(const TrainOptions& options, std::size_t fast,
                                   std::size_t usual) {
  if (options.iterations > 0) return options.iterations;
  return options.fast ? fast : usual;
}

/// IFC-GPODE with network features, and its bases integrated out exactly.
std::unique_ptr<Fit> make_plain_fit(const TrainingSet& data, const TrainOptions& options);

/// IFC-ODE2, with a tabulated basis flow.
std::unique_ptr<Fit> make_ode2_fit(const TrainingSet& data, const TrainOptions& options);

/// IFC-GPODE by the paper's stochastic variational inference.
std::unique_ptr<Fit> make_svi_fit(const TrainingSet& data, const TrainOptions& options);

}  // namespace ifc
