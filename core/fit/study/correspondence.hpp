#pragma once

#include <optional>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/parallel.hpp"

namespace ifc {

/// Where the points of one reference mesh lie in each level of a study whose shape changes.
struct ShapeCorrespondence {
  Grid reference;
  /// For each level, (points, dimensions).
  std::vector<std::vector<double>> points;
};

/// Whether the runs have meshes of their own, so that their domains need not be the same.
bool is_meshed_run_by_run(const Dataset& dataset);

/// Nothing if all the levels have one shape. Each must have cells. Throws an Error, which names a
/// run, if the shapes cannot be carried into each other.
std::optional<ShapeCorrespondence> find_correspondence(const Dataset& dataset, Executor* executor);

}  // namespace ifc
