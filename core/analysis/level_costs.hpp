#pragma once

#include <string>
#include <vector>

#include "ifc/dataset.hpp"

namespace ifc {

struct LevelCosts {
  std::vector<double> costs;
  std::string unit;
};

/// Of one run at each label: by the dataset's own costs, or else in runs at the finest label, by
/// its node counts or the square of the mesh. A label that lacks them follows a power law through
/// those that have.
LevelCosts level_costs(const Dataset& dataset, const std::vector<double>& labels, double finest);

}  // namespace ifc
