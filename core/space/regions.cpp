#include "space/regions.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "space/boundary.hpp"
#include "space/submesh.hpp"

namespace ifc {
namespace {

using PointList = std::vector<std::uint32_t>;

/// For each point, one number that all the points in its place share.
PointList welded_points(const Grid& mesh) {
  PointList order(mesh.point_count()), result(order.size());
  std::iota(order.begin(), order.end(), 0);
  const auto at = [&](std::uint32_t point) {
    return position_in(mesh.points(), mesh.dimensions(), point);
  };
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return at(a) < at(b); });
  for (std::size_t k = 0; k < order.size(); ++k)
    result[order[k]] = k > 0 && at(order[k]) == at(order[k - 1]) ? result[order[k - 1]] : order[k];
  return result;
}

/// In order, each once.
PointList welded(std::span<const std::uint32_t> points, const PointList& welds) {
  PointList result;
  for (const std::uint32_t point : points) result.push_back(welds[point]);
  std::sort(result.begin(), result.end());
  result.erase(std::unique(result.begin(), result.end()), result.end());
  return result;
}

/// The sides of the boundary that pass a test, which is given the welded corners of all of them.
template <class Test>
MeshPart sides_where(const Grid& mesh, const PointList& welds, const Test& choose) {
  PointList owners;
  const Cells sides = boundary(mesh, &owners);
  std::vector<PointList> corners;
  for (std::size_t k = 0; k < sides.size(); ++k) {
    const CellType type = sides.types[k];
    const std::size_t count = type == CellType::vertex ? 1 : find_shape(type)->corners;
    corners.push_back(welded(sides.nodes_of(k).first(count), welds));
  }
  const auto keeps = choose(corners);
  MeshPart part;
  for (std::size_t k = 0; k < sides.size(); ++k) {
    if (!keeps(corners[k])) continue;
    part.elements.add(sides.types[k], sides.nodes_of(k));
    part.owners.push_back(owners[k]);
  }
  return part;
}

}  // namespace

bool is_sound(const Region& region, const Grid& grid) {
  const auto are_below = [](const PointList& numbers, std::size_t end) {
    return std::all_of(numbers.begin(), numbers.end(), [&](std::size_t own) { return own < end; });
  };
  const Cells& sides = region.sides;
  return !grid.cells.empty() && are_below(region.cells, grid.cells.size()) &&
         are_below(sides.nodes, grid.point_count()) && sides.ends.size() == sides.size() &&
         std::is_sorted(sides.ends.begin(), sides.ends.end()) &&
         (sides.empty() ? 0 : sides.ends.back()) == sides.nodes.size();
}

bool is_axisymmetric(const Grid& grid) {
  const std::vector<std::string>& names = grid.axis_names;
  const auto has = [&](const char* small, const char* capital) {
    return std::count(names.begin(), names.end(), small) +
               std::count(names.begin(), names.end(), capital) ==
           1;
  };
  return names.size() == 2 && has("r", "R") && has("z", "Z");
}

Grid as_mesh(const Grid& grid, Centering centering) {
  if (grid.unstructured()) return grid;
  Grid lattice = grid;
  for (std::size_t& length : lattice.shape) length += centering == Centering::cell ? 1 : 0;
  Grid mesh{{lattice.nodes()}, {}, lattice_cells(lattice), {}, grid.axis_names};
  for (std::size_t node = 0; node < lattice.nodes(); ++node) {
    const Position position = node_position(lattice, node);
    mesh.coords.insert(mesh.coords.end(), position.data(), position.data() + grid.dimensions());
  }
  if (centering == Centering::cell) put_values_at_cells(mesh);
  return mesh;
}

MeshPart all_cells(const Grid& mesh) {
  MeshPart part{mesh.cells, PointList(mesh.cells.size())};
  std::iota(part.owners.begin(), part.owners.end(), 0);
  return part;
}

MeshPart outer_boundary(const Grid& mesh) {
  return sides_where(mesh, welded_points(mesh), [](const std::vector<PointList>& all) {
    std::map<PointList, int> counts;
    for (const PointList& corners : all) ++counts[corners];
    return
        [counts = std::move(counts)](const PointList& corners) { return counts.at(corners) == 1; };
  });
}

MeshPart part_of(const Grid& mesh, const Region& region) {
  if (region.sides.empty()) {
    MeshPart part{{}, region.cells};
    for (const std::size_t cell : region.cells)
      part.elements.add(mesh.cells.types[cell], mesh.cells.nodes_of(cell));
    return part;
  }
  // A polyhedron's face is cut into several sides, so a side need only lie within one.
  const PointList welds = welded_points(mesh);
  std::vector<PointList> faces;
  std::multimap<std::uint32_t, std::size_t> at_point;
  for (std::size_t k = 0; k < region.sides.size(); ++k) {
    for (const std::uint32_t point : faces.emplace_back(welded(region.sides.nodes_of(k), welds)))
      at_point.emplace(point, k);
  }
  return sides_where(mesh, welds, [&](const auto& /*all*/) {
    return [&](const PointList& corners) {
      const auto [first, end] = at_point.equal_range(corners[0]);
      return std::any_of(first, end, [&](const auto& entry) {
        const PointList& face = faces[entry.second];
        return std::includes(face.begin(), face.end(), corners.begin(), corners.end());
      });
    };
  });
}

void keep_crossing_sides(std::vector<Region>& regions, std::span<const std::uint32_t> origins) {
  for (Region& region : regions) {
    Cells kept;
    for (std::size_t k = 0; k < region.sides.size(); ++k) {
      PointList corners;
      for (const std::uint32_t point : region.sides.nodes_of(k)) {
        const auto found = std::lower_bound(origins.begin(), origins.end(), point);
        if (found != origins.end() && *found == point)
          corners.push_back(static_cast<std::uint32_t>(found - origins.begin()));
      }
      if (!corners.empty() && corners.size() < region.sides.nodes_of(k).size())
        kept.add(CellType::polygon, corners);
    }
    region.sides = std::move(kept);
  }
  std::erase_if(regions, [](const Region& own) { return own.sides.empty() && own.cells.empty(); });
}

}  // namespace ifc
