#include "space/check_grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "ifc/limits.hpp"
#include "space/cell_shape.hpp"

namespace ifc {
namespace {

/// Volumes stay finite.
bool is_position(double value) { return std::abs(value) < 1e100; }

void check_grid_shape(const Grid& grid, const std::string& owner) {
  if (grid.shape.size() > limits::kAxes) {
    fail(owner, " has ", grid.shape.size(), " axes, and the limit is ", limits::kAxes,
         "; if the first holds quantities such as u, v and p, name them in \"channels\"");
  }
  double nodes = 1;
  for (const std::size_t length : grid.shape) nodes *= static_cast<double>(length);
  if (nodes == 0) fail(owner, " has an axis of length 0");
  if (nodes > limits::kFieldValues) {
    fail(owner, " has ", nodes, " nodes, and the limit is ", limits::kFieldValues);
  }
}

void check_coords(const Grid& grid, const std::string& owner) {
  if (!grid.unstructured()) return;
  if (grid.shape.size() != 1 || grid.coords.size() % grid.nodes() != 0 ||
      grid.dimensions() > limits::kAxes) {
    fail(owner, " has ", grid.nodes(), " nodes but ", grid.coords.size(),
         " coordinates; give the nodes as one axis, and one row of 1 to 3 coordinates for each");
  }
  for (const std::vector<double>* positions : {&grid.coords, &grid.corners}) {
    const auto bad = std::find_if_not(positions->begin(), positions->end(), is_position);
    if (bad == positions->end()) continue;
    fail(owner, " has the coordinate ", *bad, " at node ",
         (bad - positions->begin()) / grid.dimensions() + 1, "; give every node a finite position");
  }
}

void check_axes(const Grid& grid, const std::string& owner) {
  const std::size_t axes = grid.dimensions();
  const auto check_count = [&](std::size_t count, std::size_t for_each, const char* things) {
    if (count == 0 || count == for_each * axes) return;
    fail(owner, " has ", axes, " axes but ", count, things, "; give ", for_each, " for each axis");
  };
  check_count(grid.axis_names.size(), 1, " axis names");
  check_count(grid.axis_units.size(), 1, " axis units");
  const auto& fixed = grid.fixed_coords;
  const auto free_axes =
      static_cast<std::size_t>(std::count(fixed.begin(), fixed.end(), std::nullopt));
  if (!fixed.empty() && (fixed.size() != 3 || free_axes != axes))
    fail(owner, " has fixed coords that do not fit its axes");
  if (grid.extent.empty()) return;
  if (grid.unstructured()) fail(owner, " has coords and an extent; give only one");
  check_count(grid.extent.size(), 2, " numbers in its extent");
  for (std::size_t k = 0; k < axes; ++k) {
    const double low = grid.extent[2 * k];
    const double high = grid.extent[2 * k + 1];
    if (is_position(low) && is_position(high) && high - low > 1e-100) continue;
    fail(owner, " has the extent ", low, " to ", high, " along axis ", k + 1,
         "; give finite ends, the lower first");
  }
}

void check_cells(const Grid& grid, const std::string& owner) {
  const Cells& cells = grid.cells;
  if (cells.ends.size() != cells.size() || !std::is_sorted(cells.ends.begin(), cells.ends.end()) ||
      (cells.empty() ? 0 : cells.ends.back()) != cells.nodes.size()) {
    fail(owner, " has cells whose types, nodes and ends do not agree");
  }
  if (!cells.empty() && !grid.unstructured()) fail(owner, " has cells but no coords");
  const std::size_t dimensions = grid.dimensions();
  if (grid.cell_centred() &&
      (cells.size() != grid.nodes() || grid.corners.size() % dimensions != 0)) {
    fail(owner, " has corners, so it needs a cell for each node");
  }
  const std::size_t node_count = grid.point_count();
  const bool names_absent_node = last_node(cells) >= node_count;
  for (std::size_t cell = 0, size = 0; cell < cells.size(); ++cell) {
    const CellType type = cells.types[cell];
    const auto nodes = cells.nodes_of(cell);
    // Most cells are just like the one before.
    if (std::exchange(size, nodes.size()) == nodes.size() && cell > 0 &&
        type == cells.types[cell - 1] && !names_absent_node)
      continue;
    const auto refuse = [&](const auto&... fault) {
      fail(owner, " has a bad cell: number ", cell + 1, ", of VTK type ",
           static_cast<std::size_t>(type), ", ", fault...);
    };
    const CellShape* shape = find_shape(type);
    if (shape == nullptr) return refuse("is not supported");
    if (shape->dimensions > dimensions) refuse("has more dimensions than the coords");
    if (shape->dimensions != find_shape(cells.types[0])->dimensions) {
      refuse("differs in dimension from the first; leave out the cells of the boundary");
    }
    if (type == CellType::polygon      ? nodes.size() < 3
        : type == CellType::polyhedron ? nodes.empty() || nodes.size() % 5 != 0
                                       : nodes.size() != shape->nodes()) {
      refuse("has ", nodes.size(), " nodes but needs ", shape->nodes());
    }
    for (const std::size_t node : nodes) {
      if (node >= node_count)
        refuse("names node ", node, ", but they run from 0 to ", node_count - 1);
    }
  }
}

}  // namespace

std::uint32_t last_node(const Cells& cells) {
  std::uint32_t last = 0;
  for (const std::uint32_t node : cells.nodes) last = std::max(last, node);
  return last;
}

void check_grid(const Grid& grid, const std::string& owner) {
  check_grid_shape(grid, owner);
  check_coords(grid, owner);
  check_axes(grid, owner);
  check_cells(grid, owner);
}

}  // namespace ifc
