#include "space/bisection.hpp"

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>

namespace ifc {
namespace {

using Corners = std::vector<std::uint32_t>;

struct CellEdge {
  double square = -1;
  std::uint64_t key = 0;
  std::size_t a = 0, b = 0;  ///< Places in its cell.
};

/// Ties go by the points' numbers, so two cells split the face that they share alike.
template <class Test>
CellEdge longest_edge(const Grid& mesh, std::size_t dimensions, std::span<const std::uint32_t> cell,
                      const Test& counts) {
  CellEdge longest;
  for (std::size_t b = 1; b < cell.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const auto [low, high] = std::minmax(cell[a], cell[b]);
      const CellEdge edge{squared_distance(position_in(mesh.points(), dimensions, low),
                                           position_in(mesh.points(), dimensions, high)),
                          std::uint64_t{low} << 32U | high, a, b};
      if (std::pair(edge.square, edge.key) > std::pair(longest.square, longest.key) &&
          counts(edge.key))
        longest = edge;
    }
  }
  return longest;
}

}  // namespace

bool has_only_simplices(const Grid& mesh) {
  return !mesh.cells.empty() &&
         std::all_of(mesh.cells.types.begin(), mesh.cells.types.end(), [](CellType type) {
           return type == CellType::line || type == CellType::triangle ||
                  type == CellType::tetrahedron;
         });
}

bool bisect_cells(Grid& mesh, const std::function<bool(const Position&, double)>& is_coarse) {
  const std::size_t dimensions = mesh.dimensions();
  std::vector<double>& points = mesh.points();
  std::unordered_map<std::uint64_t, std::uint32_t> middles;
  for (std::size_t k = 0; k < mesh.cells.size(); ++k) {
    const std::span<const std::uint32_t> cell = mesh.cells.nodes_of(k);
    Position centre{};
    for (const std::uint32_t point : cell)
      add_scaled(centre, 1 / static_cast<double>(cell.size()),
                 position_in(points, dimensions, point));
    const CellEdge edge = longest_edge(mesh, dimensions, cell, [](std::uint64_t) { return true; });
    if (middles.contains(edge.key) || !is_coarse(centre, std::sqrt(edge.square))) continue;
    middles[edge.key] = static_cast<std::uint32_t>(points.size() / dimensions);
    for (std::size_t i = 0; i < dimensions; ++i)
      points.push_back(
          (points[cell[edge.a] * dimensions + i] + points[cell[edge.b] * dimensions + i]) / 2);
  }
  if (middles.empty()) return false;

  // Gives where each one's pieces start, and their end.
  const auto divide = [&](Cells& all) {
    Cells cells;
    Corners starts{0};
    for (std::size_t k = 0; k < all.size(); ++k) {
      std::vector<Corners> pieces{{all.nodes_of(k).begin(), all.nodes_of(k).end()}};
      while (!pieces.empty()) {
        const CellEdge edge = longest_edge(mesh, dimensions, pieces.back(), [&](std::uint64_t key) {
          return middles.contains(key);
        });
        if (edge.square < 0) {
          cells.add(all.types[k], pieces.back());
          pieces.pop_back();
          continue;
        }
        Corners half = pieces.back();
        half[edge.a] = pieces.back()[edge.b] = middles[edge.key];
        pieces.push_back(std::move(half));
      }
      starts.push_back(static_cast<std::uint32_t>(cells.size()));
    }
    all = std::move(cells);
    return starts;
  };
  const Corners starts = divide(mesh.cells);
  for (Region& region : mesh.regions) {
    divide(region.sides);
    for (const std::size_t cell : std::exchange(region.cells, {})) {
      for (std::uint32_t k = starts[cell]; k < starts[cell + 1]; ++k) region.cells.push_back(k);
    }
  }
  mesh.shape = {mesh.cell_centred() ? mesh.cells.size() : points.size() / dimensions};
  mesh.coords.resize(mesh.nodes() * dimensions);
  centre_nodes(mesh);
  return true;
}

}  // namespace ifc
