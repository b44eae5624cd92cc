#include "formats/vtk/patches.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/message.hpp"
#include "formats/names.hpp"
#include "ifc/limits.hpp"
#include "space/cell_shape.hpp"
#include "space/point_tree.hpp"

namespace ifc::formats::vtk {
namespace {

/// Finds the mesh's points for those of faces that have their own.
class SideFinder {
 public:
  explicit SideFinder(const Grid& mesh) : mesh_(mesh), size_(bounding_box(mesh).longest_extent()) {}

  /// Adds a face that is one dimension below the mesh's cells, if its corners are the mesh's.
  void add(std::span<const double> points, const Cells& faces, std::size_t face, Cells& sides) {
    const CellShape& shape = *find_shape(faces.types[face]);
    if (shape.dimensions + 1U != cell_dimensions(mesh_.cells)) return;
    auto given = faces.nodes_of(face);
    if (shape.type != CellType::polygon)
      given = given.first(std::min<std::size_t>(shape.corners, given.size()));
    std::vector<std::uint32_t> corners;
    for (const std::size_t point : given) {
      Neighbour nearest;
      tree().find(position_in(points, 3, point), {&nearest, 1});
      if (nearest.node == nullptr || !(nearest.distance_squared <= 1e-10 * size_ * size_)) return;
      corners.push_back(nearest.node->index);
    }
    sides.add(CellType::polygon, corners);
  }

 private:
  const PointTree& tree() {
    if (tree_) return *tree_;
    std::vector<MeshNode> nodes(mesh_.nodes());
    for (std::uint32_t k = 0; k < nodes.size(); ++k) nodes[k] = {node_position(mesh_, k), k};
    return tree_.emplace(std::move(nodes));
  }

  const Grid& mesh_;
  double size_;
  std::optional<PointTree> tree_;
};

/// The places among some rows that have each whole number. There are none if they have many.
std::map<double, std::vector<std::uint32_t>> places_by_number(const DataArray& array,
                                                              std::span<const std::uint32_t> rows) {
  constexpr std::size_t kMaxNumbers = 64;
  std::map<double, std::vector<std::uint32_t>> places;
  for (std::uint32_t k = 0; k < rows.size(); ++k) {
    const double number =
        std::visit([&](const auto& all) -> double { return all[rows[k]]; }, array.values);
    if (!(std::abs(number) < 1e9) || number != std::floor(number)) return {};
    places[number].push_back(k);
    if (places.size() > kMaxNumbers) return {};
  }
  return places;
}

}  // namespace

std::vector<Region> regions_of(const File& file, const Mesh& mesh) {
  if (mesh.grid.cells.empty()) return {};
  std::map<std::string, Region> regions;
  std::optional<SideFinder> finder;
  const auto add_side = [&](std::span<const double> points, const Cells& faces, std::size_t face,
                            Region& region) {
    (finder ? *finder : finder.emplace(mesh.grid)).add(points, faces, face, region.sides);
  };
  for (const auto& [name, points, faces, first, end] : file.patches) {
    Region& region = regions[name];
    for (std::size_t face = 0; face < faces.size(); ++face) add_side(points, faces, face, region);
    const auto& rows = mesh.cell_rows;
    for (auto row = std::lower_bound(rows.begin(), rows.end(), first);
         row != rows.end() && *row < end; ++row)
      region.cells.push_back(static_cast<std::uint32_t>(row - rows.begin()));
  }
  for (const DataArray& array : file.cell_data) {
    if (array.components != 1 || array.name == kGhostArray ||
        !(array.is_whole || names_numbering(array.name)))
      continue;
    const auto named = [&](double number) -> Region& {
      return regions[message(array.name, "=", static_cast<std::int64_t>(number))];
    };
    for (const auto& [number, faces] : places_by_number(array, mesh.lower.rows)) {
      for (const std::size_t face : faces)
        add_side(file.points, mesh.lower.cells, face, named(number));
    }
    // Numbers that tell the cells apart are no regions, however few the cells are.
    const auto of_cells = places_by_number(array, mesh.cell_rows);
    for (const auto& [number, cells] : of_cells) {
      if (of_cells.size() > 1 && of_cells.size() < mesh.cell_rows.size())
        named(number).cells = cells;
    }
  }
  std::vector<Region> result;
  for (auto& [name, region] : regions) {
    region.name = name;
    if (!region.sides.empty()) region.cells.clear();
    if (!region.sides.empty() || !region.cells.empty()) result.push_back(std::move(region));
  }
  if (result.size() > limits::kRegions)
    fail(file.source, " is past the limit of ", limits::kRegions, " regions");
  return result;
}

}  // namespace ifc::formats::vtk
