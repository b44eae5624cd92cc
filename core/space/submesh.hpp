#pragma once

#include <cstdint>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc {

/// Some cells, with only the points that they use, in their old order.
struct Submesh {
  Grid grid;
  std::vector<std::uint32_t> origins;  ///< The old number of each point.
};

/// `cells` number the rows of `points`, (points, dimensions), and there is at least one.
Submesh extract_cells(std::vector<double> points, std::size_t dimensions, Cells cells);

/// The cells whose numbers pass `keeps`.
template <class Test>
Cells cells_where(const Cells& cells, const Test& keeps) {
  Cells kept;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (keeps(cell)) kept.add(cells.types[cell], cells.nodes_of(cell));
  }
  return kept;
}

/// Makes the nodes of a mesh its corners, and the centres of its cells its nodes.
void put_values_at_cells(Grid& mesh);

}  // namespace ifc
