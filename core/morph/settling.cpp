#include "morph/settling.hpp"

#include "space/cell_locator.hpp"
#include "space/element.hpp"

namespace ifc::morph {
namespace {

/// Unit normals at the nodes of a surface of straight cells. Zero for any other.
Points node_normals(const Grid& part) {
  Points normals = Points::Zero(static_cast<Eigen::Index>(part.nodes()), 3);
  for (std::size_t cell = 0; cell < part.cells.size(); ++cell) {
    const CellShape& shape = *find_shape(part.cells.types[cell]);
    if (shape.dimensions != 2 || !shape.edges.empty()) continue;
    const Eigen::RowVector3d own(cell_normal(part, part.cells, cell).data());
    for (const Eigen::Index node : part.cells.nodes_of(cell)) {
      normals.row(node) += normals.row(node).dot(own) < 0 ? -own : own;
    }
  }
  for (auto normal : normals.rowwise()) normal.normalize();
  return normals;
}

/// On a circle, each end of a chord lies a depth d under the other's tangent, and the arc lies
/// w (1 - w) d over the chord. Where the two depths disagree, the lesser rules.
Eigen::RowVector3d rise_over(const Stencil& foot, const Points& corners, const Points& normals) {
  Eigen::RowVector3d rise = Eigen::RowVector3d::Zero();
  for (std::size_t i = 0; i < foot.size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Eigen::RowVector3d chord = corners.row(foot.nodes[j]) - corners.row(foot.nodes[i]);
      const Eigen::RowVector3d a =
          -chord.dot(normals.row(foot.nodes[i])) * normals.row(foot.nodes[i]);
      const Eigen::RowVector3d b =
          chord.dot(normals.row(foot.nodes[j])) * normals.row(foot.nodes[j]);
      if (a.dot(b) <= 0) continue;
      rise +=
          foot.weights[i] * foot.weights[j] * (a * b.norm() + b * a.norm()) / (a.norm() + b.norm());
    }
  }
  return rise;
}

}  // namespace

double settle_on(const Grid& part, std::span<const std::uint32_t> nodes, Points& positions) {
  const CellLocator locator(part);
  const Points corners = points_of(part);
  const Points normals = node_normals(part);
  double longest = 0;
  for (const Eigen::Index node : nodes) {
    const CellPoint foot =
        locator.locate({positions(node, 0), positions(node, 1), positions(node, 2)});
    Eigen::RowVector3d position = rise_over(foot, corners, normals);
    for (std::size_t k = 0; k < foot.size; ++k)
      position += foot.weights[k] * corners.row(foot.nodes[k]);
    longest = std::max(longest, (positions.row(node) - position).norm());
    positions.row(node) = position;
  }
  return longest;
}

}  // namespace ifc::morph
