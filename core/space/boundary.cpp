#include "space/boundary.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "space/element.hpp"

namespace ifc {

Cells lattice_cells(const Grid& grid) {
  constexpr std::array kTypes{CellType::line, CellType::quad, CellType::hexahedron};
  struct LongAxis {
    std::size_t length;
    std::size_t stride;
  };
  std::vector<LongAxis> axes;
  std::size_t stride = grid.nodes();
  for (const std::size_t length : grid.shape) {
    stride /= length;
    if (length > 1) axes.push_back({length, stride});
  }
  Cells cells;
  if (axes.empty()) return cells;
  std::vector<std::uint32_t> corners;
  for (std::uint32_t node = 0; node < grid.nodes(); ++node) {
    const auto is_last = [&](LongAxis axis) {
      return node / axis.stride % axis.length + 1 == axis.length;
    };
    if (std::any_of(axes.begin(), axes.end(), is_last)) continue;
    corners = {node};
    for (const LongAxis axis : axes) {
      const std::size_t count = corners.size();
      for (std::size_t i = 0; i < count; ++i)
        corners.push_back(static_cast<std::uint32_t>(corners[i] + axis.stride));
      if (count == 2) std::swap(corners[2], corners[3]);  // A quad's corners go round it.
    }
    cells.add(kTypes[axes.size() - 1], corners);
  }
  return cells;
}

Sides sides_of(const Cells& cells, std::size_t cell) {
  const CellShape& shape = *find_shape(cells.types[cell]);
  if (shape.dimensions == 1) return {{0}, {1}};
  Sides sides;
  if (shape.dimensions == 2) {
    const std::size_t corners = shape.edges.empty() ? cells.nodes_of(cell).size() : shape.corners;
    for (std::size_t i = 0; i < corners; ++i) sides.push_back({i, (i + 1) % corners});
    return sides;
  }
  if (shape.type == CellType::polyhedron) {
    const auto nodes = cells.nodes_of(cell);
    for (std::size_t i = 0; i < nodes.size(); i += 5) {
      sides.push_back({i, i + 3, i + 2, i + 1});
      if (nodes[i + 2] == nodes[i + 3]) sides.back() = {i, i + 2, i + 1};
    }
    return sides;
  }
  // The digits of each face's corners, facing outward where (r, s, t) is right-handed.
  using Faces = std::vector<std::string_view>;
  const Faces faces = shape.corners == 4   ? Faces{"021", "013", "123", "203"}
                      : shape.corners == 5 ? Faces{"0321", "014", "124", "234", "304"}
                      : shape.corners == 6 ? Faces{"021", "345", "0143", "1254", "2035"}
                                           : Faces{"0321", "4567", "0154", "1265", "2376", "3047"};
  for (const std::string_view face : faces) {
    auto& side = sides.emplace_back();
    for (const char digit : face) side.push_back(static_cast<std::size_t>(digit - '0'));
  }
  return sides;
}

CellType complete_side(const CellShape& shape, std::vector<std::size_t>& places) {
  constexpr std::array kLinear{CellType::vertex, CellType::line, CellType::triangle,
                               CellType::quad};
  constexpr std::array kQuadratic{CellType::vertex, CellType::quadratic_line,
                                  CellType::quadratic_triangle, CellType::quadratic_quad};
  const std::size_t corners = places.size();
  if (shape.edges.empty()) return kLinear[corners - 1];
  unsigned bits = 0;
  for (std::size_t i = 0; i < (corners > 2 ? corners : corners - 1); ++i) {
    bits |= 1U << places[i];
    const std::size_t middle = shape.node_between(places[i], places[(i + 1) % corners]);
    if (middle != 0) places.push_back(middle);
  }
  const std::size_t centre = corners == 4 ? shape.node_amid(bits) : 0;
  if (centre == 0) return kQuadratic[corners - 1];
  places.push_back(centre);
  return CellType::biquadratic_quad;
}

namespace {

struct CellSide {
  std::uint32_t cell;
  std::uint32_t side;
};

/// Sorted, so that both cells of a side give the same.
using SideCorners = std::array<std::uint32_t, 4>;

/// Calls visit(corners, side). Sides that repeated nodes have collapsed are left out.
template <class Visit>
void for_each_side(const Cells& cells, const Visit& visit) {
  constexpr std::uint32_t kNone = UINT32_MAX;
  constexpr std::array<std::array<std::size_t, 2>, 5> kSortingNetwork{
      {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}}};
  const std::size_t dimensions = cells.empty() ? 0 : cell_dimensions(cells);
  Sides sides;
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    const CellType type = cells.types[cell];
    if (cell == 0 || type != cells.types[cell - 1] || has_pieces(type))
      sides = sides_of(cells, cell);
    const std::span<const std::uint32_t> nodes = cells.nodes_of(cell);
    for (std::uint32_t side = 0; side < sides.size(); ++side) {
      SideCorners corners{kNone, kNone, kNone, kNone};
      for (std::size_t i = 0; i < sides[side].size(); ++i) corners[i] = nodes[sides[side][i]];
      for (const auto [first, second] : kSortingNetwork) {
        const std::uint32_t lower = std::min(corners[first], corners[second]);
        corners[second] = std::max(corners[first], corners[second]);
        corners[first] = lower;
      }
      std::fill(std::unique(corners.begin(), corners.end()), corners.end(), kNone);
      if (corners[dimensions - 1] != kNone) visit(corners, CellSide{cell, side});
    }
  }
}

/// In the order of their corners. They are first counted into a bucket for each lowest corner.
std::vector<CellSide> unshared_sides(const Cells& cells, std::size_t points) {
  struct Entry {
    std::uint64_t middle_corners;
    std::uint32_t last_corner;
    CellSide side;

    [[nodiscard]] auto key() const { return std::pair(middle_corners, last_corner); }
  };
  std::vector<std::size_t> ends(points + 1);
  for_each_side(cells, [&](const SideCorners& corners, CellSide) { ++ends[corners[0] + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Entry> entries(ends.back());
  for_each_side(cells, [&](const SideCorners& corners, CellSide side) {
    entries[ends[corners[0]]++] = {std::uint64_t{corners[1]} << 32U | corners[2], corners[3], side};
  });

  std::vector<CellSide> unshared;
  for (std::size_t point = 0; point < points; ++point) {
    const auto bucket =
        std::span(entries).first(ends[point]).subspan(point == 0 ? 0 : ends[point - 1]);
    std::sort(bucket.begin(), bucket.end(),
              [](const Entry& a, const Entry& b) { return a.key() < b.key(); });
    for (std::size_t i = 0; i < bucket.size(); ++i) {
      const bool shared = (i > 0 && bucket[i - 1].key() == bucket[i].key()) ||
                          (i + 1 < bucket.size() && bucket[i + 1].key() == bucket[i].key());
      if (!shared) unshared.push_back(bucket[i].side);
    }
  }
  return unshared;
}

/// Solvers differ on which way round a cell's nodes go.
bool is_mirrored(const Grid& grid, const Cells& cells, std::size_t cell) {
  const Element element(grid, cells, cell, 0);
  if (element.shape->dimensions < 3)
    return grid.dimensions() == 2 && cell_normal(grid, cells, cell)[2] < 0;
  const auto tangents = element.at(kInsideEveryCell).tangents;
  return inner_product(cross_product(tangents[0], tangents[1]), tangents[2]) < 0;
}

void add_side(Cells& result, const Grid& grid, const Cells& cells, const CellSide& side) {
  std::vector<std::size_t> places = sides_of(cells, side.cell)[side.side];
  if (is_mirrored(grid, cells, side.cell)) std::reverse(places.begin(), places.end());
  const CellType type = complete_side(*find_shape(cells.types[side.cell]), places);
  std::vector<std::uint32_t> nodes(places.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = cells.nodes_of(side.cell)[places[i]];
  result.add(type, nodes);
}

}  // namespace

Cells boundary(const Grid& grid, std::vector<std::uint32_t>* owners) {
  if (grid.unstructured() && grid.cells.empty())
    fail("the boundary of an unstructured mesh needs its cells");
  const Cells lattice = grid.unstructured() ? Cells() : lattice_cells(grid);
  const Cells& cells = grid.unstructured() ? grid.cells : lattice;
  Cells result;
  for (const CellSide& side : unshared_sides(cells, grid.point_count())) {
    add_side(result, grid, cells, side);
    if (owners != nullptr) owners->push_back(side.cell);
  }
  return result;
}

}  // namespace ifc
