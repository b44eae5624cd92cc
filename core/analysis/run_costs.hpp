#pragma once

#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "model/model_parts.hpp"

namespace ifc {

struct LevelCosts {
  std::vector<double> costs;
  std::string unit;
};

/// Of one run at each label: by the dataset's own costs, or else by its node counts, or else by the
/// square of the mesh. A label that lacks them follows a power law through those that have.
LevelCosts level_costs(const ModelParts& model, const Dataset& dataset,
                       const std::vector<double>& labels);

}  // namespace ifc
