#include "mesh/submesh.hpp"

#include <utility>

#include "mesh/geometry.hpp"

namespace ifc {

Submesh extract_cells(std::span<const double> points, std::size_t dimensions, Cells cells) {
  std::vector<std::uint32_t> places(points.size() / dimensions);
  for (const std::size_t node : cells.nodes) places[node] = 1;
  Submesh part;
  for (std::uint32_t node = 0; node < places.size(); ++node) {
    if (places[node] == 0) continue;
    places[node] = static_cast<std::uint32_t>(part.origins.size());
    part.origins.push_back(node);
    const auto position = points.subspan(node * dimensions, dimensions);
    part.grid.coords.insert(part.grid.coords.end(), position.begin(), position.end());
  }
  if (part.origins.size() < places.size()) {
    for (std::uint32_t& node : cells.nodes) node = places[node];
  }
  part.grid.shape = {part.origins.size()};
  part.grid.cells = std::move(cells);
  return part;
}

void put_values_at_cells(Grid& mesh) {
  const std::size_t dimensions = mesh.dimensions();
  mesh.corners = std::exchange(mesh.coords, std::vector<double>(mesh.cells.size() * dimensions));
  mesh.shape = {mesh.cells.size()};
  centre_nodes(mesh);
}

}  // namespace ifc
