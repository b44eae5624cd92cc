#pragma once

#include <cstddef>
#include <vector>

#include "fit/fit.hpp"
#include "space/point_tree.hpp"

namespace ifc {

/// Where runs have points of their own, one run's may step over what another's resolve. This adds
/// points to a grid wherever it is coarser than some run's, and loses that run's values. Among
/// cells, only simplices can be divided.
class GridRefinement {
 public:
  /// Both must outlive this. The grid changes in the last step.
  GridRefinement(const Dataset& dataset, Grid& grid, Centering centering, Executor* executor);
  GridRefinement(const GridRefinement&) = delete;

  Steps steps;

 private:
  /// A run's node that the grid lacks.
  struct Wanted {
    Position position;
    double spacing;  ///< Of the run's nodes there.
    double miss;     ///< Over the range of the run's values.
  };

  [[nodiscard]] std::vector<Wanted> wanted_by(const Level& level) const;
  void insert_nodes(const PointTree& wanted);
  void divide_cells(const PointTree& wanted);

  const Dataset& dataset_;
  Grid& grid_;
  Centering centering_;
  PointTree nodes_;
  /// A little more than the farthest that a point can be from a lattice, over its spacing. On a
  /// line nodes are cheap, so it is less, and the tips of peaks survive.
  double gap_;
  std::size_t most_nodes_;
  std::vector<Wanted> wanted_;
};

}  // namespace ifc
