#include "posterior/neural/latent_map.hpp"

namespace ifc {

LatentMap LatentMap::load(const PartReader& file, std::size_t inputs) {
  const auto [rank, steps, order, finest_spacing] = file.numbers<4>("settings");
  const FlowShape shape{inputs, file.count(rank, 1, 100'000, "settings")};
  return {shape, file.doubles("networks", shape.parameter_count()),
          file.count(steps, 1, kMostTrainedSteps, "settings"), order, finest_spacing};
}

void LatentMap::save(const PartWriter& file) const {
  file.numbers("settings", {static_cast<double>(shape.rank), static_cast<double>(steps), order,
                            finest_spacing});
  file.array("networks", parameters);
}

}  // namespace ifc
