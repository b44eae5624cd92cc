#include "mesh/geometry.hpp"

#include <cmath>

#include "ifc/limits.hpp"
#include "support/message.hpp"

namespace ifc {

bool BoundingBox::nearly_contains(const BoundingBox& other, double margin) const {
  for (std::size_t k = 0; k < 3; ++k) {
    const double room = margin * extent(is_flat(k) ? longest_axis() : k);
    if (other.low[k] < low[k] - room || other.high[k] > high[k] + room) return false;
  }
  return true;
}

Position node_position(const Grid& mesh, std::size_t node) {
  const std::size_t dimensions = mesh.dimensions();
  Position position{};
  std::copy_n(&mesh.coords[node * dimensions], dimensions, position.begin());
  return position;
}

BoundingBox bounding_box(const Grid& mesh) {
  BoundingBox box;
  for (std::size_t node = 0; node < mesh.nodes(); ++node) box.include(node_position(mesh, node));
  return box;
}

double axis_position(std::size_t index, std::size_t length, Centering centering) {
  const auto i = static_cast<double>(index);
  const auto n = static_cast<double>(length);
  return centering == Centering::cell || length == 1 ? (i + 0.5) / n : i / (n - 1);
}

std::string describe(const BoundingBox& box, std::size_t dimensions) {
  std::string text;
  for (std::size_t k = 0; k < dimensions; ++k) {
    text += message(k == 0 ? "[" : " x [", box.low[k], ", ", box.high[k], "]");
  }
  return text;
}

void check_grid(const Grid& grid, const std::string& owner) {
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
  if (!grid.unstructured()) return;

  if (grid.shape.size() != 1 || grid.coords.size() % grid.nodes() != 0 ||
      grid.dimensions() > limits::kAxes) {
    fail(owner, " has ", grid.nodes(), " nodes but ", grid.coords.size(),
         " coordinates; give the nodes as one axis, and one row of 1 to 3 coordinates for each");
  }
  for (std::size_t i = 0; i < grid.coords.size(); ++i) {
    if (!(std::abs(grid.coords[i]) < 1e100)) {
      fail(owner, " has the coordinate ", grid.coords[i], " at node ", i / grid.dimensions() + 1,
           "; give every node a finite position");
    }
  }
}

}  // namespace ifc
