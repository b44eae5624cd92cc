#include "space/element_list.hpp"

namespace ifc {

ElementList::ElementList(const Grid& mesh) {
  const Cells& cells = mesh.cells;
  std::size_t fan_nodes = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    fan_nodes += cells.types[cell] == CellType::polygon ? 3 * element_count(cells, cell) : 0;
  fans_.reserve(fan_nodes);
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    const CellType type = cells.types[cell];
    const auto nodes = cells.nodes_of(cell);
    if (type == CellType::polygon) {
      const auto count = static_cast<std::uint32_t>(element_count(cells, cell));
      runs.push_back({find_shape(type), fans_.data() + fans_.size(), cell, count, true});
      for (std::size_t i = 0; i < count; ++i)
        fans_.insert(fans_.end(), {nodes[0], nodes[i + 1], nodes[i + 2]});
    } else if (type == CellType::polyhedron) {
      const auto count = static_cast<std::uint32_t>(element_count(cells, cell));
      runs.push_back({find_shape(type), nodes.data(), cell, count, true});
    } else if (cell > 0 && type == cells.types[cell - 1]) {
      ++runs.back().count;
    } else {
      runs.push_back({find_shape(type), nodes.data(), cell, 1, false});
    }
  }
}

}  // namespace ifc
