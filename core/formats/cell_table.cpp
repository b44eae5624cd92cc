#include "formats/cell_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/large_array.hpp"
#include "base/message.hpp"
#include "space/cell_shape.hpp"

namespace ifc::formats {
namespace {

/// Whether the nodes lie as those of a quad, or of a quadratic cell of a lower dimension, do.
bool looks_flat(const Grid& grid, std::span<const std::uint32_t> nodes) {
  const auto at = [&](std::size_t i) { return node_position(grid, nodes[i]); };
  const bool is_quad = nodes.size() == 4;
  // A quad's diagonals cross, and a quadratic cell's first extra node halves its first edge.
  const std::size_t middle = nodes.size() == 3 ? 2 : nodes.size() / 2;
  const Position side = difference(at(is_quad ? 2 : 1), at(0));
  Position miss = difference(at(is_quad ? 1 : middle), at(0));
  add_scaled(miss, 1, difference(at(is_quad ? 3 : middle), at(is_quad ? 2 : 1)));
  return inner_product(miss, miss) < 0.1 * inner_product(side, side);
}

std::size_t dimensions_for(const Cells& cells, const Grid& grid) {
  constexpr std::size_t kMostJudged = 1000;
  std::size_t doubtful = 0;
  std::size_t flat = 0;
  std::size_t triples = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto nodes = cells.nodes_of(cell);
    if (nodes.size() == 2) return 1;
    if (nodes.size() > 9) return std::min<std::size_t>(grid.dimensions(), 3);
    if (nodes.size() != 3 && nodes.size() != 4 && nodes.size() != 6 && nodes.size() != 8) continue;
    triples += nodes.size() == 3 ? 1 : 0;
    if (doubtful == kMostJudged) continue;
    ++doubtful;
    flat += looks_flat(grid, nodes) ? 1 : 0;
  }
  if (triples > 0)
    return std::min<std::size_t>(triples == cells.size() && flat == doubtful ? 1 : 2,
                                 grid.dimensions());
  return std::min<std::size_t>(2 * flat > doubtful ? 2 : 3, grid.dimensions());
}

}  // namespace

Cells to_cells(const Array& table, const Grid& nodes) {
  if (table.shape.size() != 2) {
    fail(table.source, " has shape ", shape_text(table.shape),
         ", but cells need a row of node numbers each");
  }
  const std::size_t width = table.shape[1];
  const auto node_count = static_cast<double>(nodes.nodes());
  Cells cells;
  const auto add_rows = [&](const auto& values) {
    cells.nodes = with_room_for<std::vector<std::uint32_t>>(values.size());
    for (std::size_t i = 0, row_end = width; i < values.size(); ++i) {
      const double value = values[i];
      if (value >= 0 && value < node_count && value == static_cast<std::uint32_t>(value)) {
        cells.nodes.push_back(static_cast<std::uint32_t>(value));
      } else if (value != -1) {
        fail(table.source, ", row ", i / width + 1, ": there is no node ", value,
             ". Number the nodes from 0 to ", nodes.nodes() - 1);
      }
      if (i + 1 < row_end) continue;
      cells.ends.push_back(static_cast<std::uint32_t>(cells.nodes.size()));
      row_end += width;
    }
  };
  std::visit(add_rows, table.values);
  cells.types.resize(cells.ends.size());
  const std::size_t dimensions = dimensions_for(cells, nodes);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t count = cells.nodes_of(cell).size();
    const CellShape* shape = find_shape(dimensions, count);
    if (shape == nullptr && (dimensions != 2 || count < 3)) {
      fail(table.source, ", row ", cell + 1, ": no ", dimensions, "-dimensional cell has ", count,
           " nodes");
    }
    cells.types[cell] = shape == nullptr ? CellType::polygon : shape->type;
  }
  return cells;
}

}  // namespace ifc::formats
