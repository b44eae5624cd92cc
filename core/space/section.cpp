#include "space/section.hpp"

#include <array>
#include <optional>

#include "space/boundary.hpp"
#include "space/cell_shape.hpp"

namespace ifc {
namespace {

using CutEdge = std::array<std::uint32_t, 2>;

/// From below to above. A quadratic edge is crossed in one of its halves.
std::optional<CutEdge> crossing(const CellShape& shape, std::span<const std::uint32_t> nodes,
                                std::span<const double> heights, std::size_t a, std::size_t b) {
  const auto is_below = [&](std::size_t place) { return heights[nodes[place]] < 0; };
  if (is_below(a) == is_below(b)) return {};
  CutEdge edge = is_below(a) ? CutEdge{nodes[a], nodes[b]} : CutEdge{nodes[b], nodes[a]};
  if (const std::size_t middle = shape.edges.empty() ? 0 : shape.node_between(a, b); middle != 0) {
    edge[is_below(middle) ? 0 : 1] = nodes[middle];
  }
  return edge;
}

}  // namespace

Section section(const Cells& cells, std::span<const double> points, std::size_t axis,
                double place) {
  std::vector<double> heights(points.size() / 3);
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = points[3 * i + axis] - place;
  Section result;
  const CellShape* shape = nullptr;
  Sides faces;
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    const std::span<const std::uint32_t> nodes = cells.nodes_of(cell);
    const CellType type = cells.types[cell];
    const bool is_polyhedron = type == CellType::polyhedron;
    if (shape == nullptr || shape->type != type) {
      shape = find_shape(type);
      faces = sides_of(cells, cell);
    }
    const std::size_t corners = is_polyhedron ? nodes.size() : shape->corners;
    std::size_t below = 0;
    for (std::size_t i = 0; i < corners; ++i) below += heights[nodes[i]] < 0 ? 1 : 0;
    if (below == 0 || below == corners) continue;
    if (is_polyhedron) faces = sides_of(cells, cell);

    // The cell's triangles are a fan: from the first crossing to that of every face.
    std::optional<CutEdge> first;
    for (const std::vector<std::size_t>& face : faces) {
      std::optional<CutEdge> previous;
      for (std::size_t i = 0; i < face.size(); ++i) {
        const auto edge = crossing(*shape, nodes, heights, face[i], face[(i + 1) % face.size()]);
        if (!edge) continue;
        if (!first) first = edge;
        if (previous && previous != first && edge != first) {
          for (const auto& [from, to] : {*first, *previous, *edge}) {
            result.from.push_back(from);
            result.to.push_back(to);
            result.shares.push_back(heights[from] / (heights[from] - heights[to]));
          }
          result.owners.push_back(cell);
        }
        previous = previous ? std::nullopt : edge;
      }
    }
  }
  return result;
}

}  // namespace ifc
