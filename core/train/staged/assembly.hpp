#pragma once

#include <memory>
#include <optional>

#include "model/band.hpp"
#include "train/staged/network_member.hpp"

namespace ifc {

struct GpodeResult {
  std::shared_ptr<const Surrogate> surrogate;
  Band band;
  /// The order of convergence, where the levels determine it.
  std::optional<double> order;
  bool has_network = false;
};

/// Blends the kernel features with the network, fits the curve through the stages and the band,
/// and truncates the basis. Stages that have not ended take the best prior so far.
GpodeResult assemble(const TrainingSet& data, const StagedFit& stages, const NetworkShare& network,
                     const Ingredients& ingredients);

}  // namespace ifc
