#include <algorithm>
#include <array>

#include "formats/tecplot/tecplot_file.hpp"

namespace ifc::formats::tecplot {
namespace {

using Corners = std::vector<std::uint32_t>;

/// A brick's faces, each turning about the normal that points into it.
constexpr std::array<std::array<std::size_t, 4>, 6> kBrickFaces{
    {{0, 1, 2, 3}, {4, 7, 6, 5}, {0, 4, 5, 1}, {1, 5, 6, 2}, {2, 6, 7, 3}, {3, 7, 4, 0}}};

bool has_corner(const Corners& corners, std::uint32_t node) {
  return std::find(corners.begin(), corners.end(), node) != corners.end();
}

Corners distinct_corners(std::span<const std::uint32_t> nodes, Corners corners = {}) {
  for (const std::uint32_t node : nodes) {
    if (!has_corner(corners, node)) corners.push_back(node);
  }
  return corners;
}

void add_flat(Cells& cells, const Corners& corners) {
  constexpr std::array kTypes{CellType::vertex, CellType::line, CellType::triangle, CellType::quad};
  cells.add(kTypes[corners.size() - 1], corners);
}

/// The base, and then the corner that a side's edge joins to each of its own. Shorter if some
/// corner has none.
Corners wedge_corners(const Corners& base, const std::vector<Corners>& sides) {
  Corners corners = base;
  for (const std::uint32_t low : base) {
    Corners above;
    for (const Corners& side : sides) {
      for (std::size_t i = 0; i < 4; ++i) {
        if (side[i] == low && !has_corner(base, side[(i + 1) % 4])) above = {side[(i + 1) % 4]};
      }
    }
    corners = distinct_corners(above, std::move(corners));
  }
  return corners;
}

void add_collapsed_brick(Cells& cells, std::span<const std::uint32_t> nodes, const Corners& all) {
  std::vector<Corners> triangles, quads;
  for (const auto& [a, b, c, d] : kBrickFaces) {
    Corners face = distinct_corners(std::array{nodes[a], nodes[b], nodes[c], nodes[d]});
    if (face.size() > 2) (face.size() == 3 ? triangles : quads).push_back(std::move(face));
  }
  if (all.size() == 4 && triangles.empty()) return add_flat(cells, quads.empty() ? all : quads[0]);
  if (all.size() == 4) return cells.add(CellType::tetrahedron, distinct_corners(all, triangles[0]));
  if (all.size() == 5 && quads.size() == 1)
    return cells.add(CellType::pyramid, distinct_corners(all, quads[0]));
  if (all.size() == 6 && triangles.size() == 2 && quads.size() == 3) {
    const Corners corners = wedge_corners(triangles[0], quads);
    if (corners.size() == 6) return cells.add(CellType::wedge, corners);
  }
  // No simpler cell has its shape, as when one edge has shrunk to a point.
  cells.add(CellType::hexahedron, nodes);
}

}  // namespace

void add_element(Cells& cells, std::size_t dimensions, std::span<const std::uint32_t> nodes) {
  const Corners corners = distinct_corners(nodes);
  if (dimensions < 3 || corners.size() < 4) {
    add_flat(cells, corners);
  } else if (corners.size() < nodes.size()) {
    add_collapsed_brick(cells, nodes, corners);
  } else {
    cells.add(nodes.size() == 4 ? CellType::tetrahedron : CellType::hexahedron, nodes);
  }
}

}  // namespace ifc::formats::tecplot
