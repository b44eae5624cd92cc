#include "morph/sliding.hpp"

#include <Eigen/Eigenvalues>

#include "space/element.hpp"

namespace ifc::morph {
namespace {

/// At each node, the sum of n n^T over the unit normals n of its facets. A plane mesh's own normal
/// is among them.
std::vector<Eigen::Matrix3d> normal_moments(const Skin& skin) {
  Eigen::Matrix3d start = Eigen::Matrix3d::Zero();
  start(2, 2) = skin.is_surface() ? 0 : 1;
  std::vector<Eigen::Matrix3d> moments(skin.grid().nodes(), start);
  for (std::size_t facet = 0; facet < skin.facets().size(); ++facet) {
    const Element element(skin.grid(), skin.facets(), facet, 0);
    // Two places show the bend within a quadratic facet.
    for (const Position& place : {Position{0.1, 0.1}, Position{0.6, 0.3}}) {
      const auto tangents = element.at(place).tangents;
      const Position normal =
          cross_product(tangents[0], skin.is_surface() ? tangents[1] : Position{0, 0, 1});
      const Eigen::Vector3d unit = Eigen::Vector3d::Map(normal.data()).normalized();
      for (const std::size_t node : skin.facets().nodes_of(facet))
        moments[node] += unit * unit.transpose();
    }
  }
  return moments;
}

}  // namespace

std::vector<std::uint8_t> count_flat_directions(const Skin& skin) {
  // In radians: what six digits leave of a plane.
  constexpr double kFlatTurn = 3e-3;
  std::vector<std::uint8_t> counts;
  for (const Eigen::Matrix3d& moments : normal_moments(skin)) {
    const Eigen::Array3d bends =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(moments).eigenvalues();
    counts.push_back(
        static_cast<std::uint8_t>((bends < kFlatTurn * kFlatTurn * moments.trace()).count()));
  }
  // The tip of a crack is flat, and yet a corner.
  for (const Skin::Ridge& ridge : skin.ridges()) {
    for (const std::size_t node : std::span(ridge.nodes).first(ridge.turn > 3 ? 2 : 0))
      counts[node] = 0;
  }
  return counts;
}

std::vector<Freedom> sliding(const Grid& mesh, const Skin& skin,
                             std::span<const std::uint8_t> flat) {
  std::vector<Freedom> freedoms = holding(mesh, {});
  const std::vector<Eigen::Matrix3d> moments = normal_moments(skin);
  for (std::size_t node = 0; node < moments.size(); ++node) {
    freedoms[skin.origins()[node]] = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(moments[node])
                                         .eigenvectors()
                                         .leftCols(flat[node]);
  }
  return freedoms;
}

}  // namespace ifc::morph
