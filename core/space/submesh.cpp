#include "space/submesh.hpp"

#include <utility>

#include "space/geometry.hpp"

namespace ifc {

Submesh extract_cells(std::vector<double> points, std::size_t dimensions, Cells cells) {
  std::vector<std::uint32_t> places(points.size() / dimensions);
  for (const std::size_t node : cells.nodes) places[node] = 1;
  Submesh part;
  for (std::uint32_t node = 0; node < places.size(); ++node) {
    if (places[node] == 0) continue;
    places[node] = static_cast<std::uint32_t>(part.origins.size());
    part.origins.push_back(node);
    for (std::size_t k = 0; k < dimensions; ++k)
      points[places[node] * dimensions + k] = points[node * dimensions + k];
  }
  if (part.origins.size() < places.size()) {
    for (std::uint32_t& node : cells.nodes) node = places[node];
    points.resize(part.origins.size() * dimensions);
    points.shrink_to_fit();
  }
  part.grid.coords = std::move(points);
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
