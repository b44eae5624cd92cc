#pragma once

#include <functional>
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

/// Each call is one step of the search, and returns whether there are more. It leaves nothing in
/// `result` if all the levels have one shape. Each must have cells. A step throws an Error, which
/// names a run, if the shapes cannot be carried into each other.
std::function<bool()> find_correspondence(const Dataset& dataset, Executor* executor,
                                          std::optional<ShapeCorrespondence>& result);

/// The runs that one step of work on shapes takes, side by side on threads.
inline constexpr std::size_t kShapesInStep = 8;

}  // namespace ifc
