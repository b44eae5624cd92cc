#include "space/plane_fit.hpp"

namespace ifc {

MeshStencil fit_plane(std::span<const Neighbour> nearest, const Position& query) {
  MeshStencil stencil;
  double total = 0;
  for (const Neighbour& neighbour : nearest) {
    const double closeness = nearest[0].distance_squared / neighbour.distance_squared;
    stencil.add(neighbour.node, closeness * closeness);
    total += closeness * closeness;
  }
  Position mean{};
  for (std::size_t i = 0; i < stencil.size; ++i) {
    stencil.weights[i] /= total;
    add_scaled(mean, stencil.weights[i], difference(stencil.nodes[i]->position, query));
  }
  const auto centred = [&](std::size_t i) {
    return difference(difference(stencil.nodes[i]->position, query), mean);
  };

  // Solves covariance * slope = -mean. The ridge stands in for directions that the nodes lack.
  std::array<Position, 3> covariance{};
  for (std::size_t i = 0; i < stencil.size; ++i) {
    const Position p = centred(i);
    for (std::size_t k = 0; k < 3; ++k) add_scaled(covariance[k], stencil.weights[i] * p[k], p);
  }
  const double ridge = 1e-10 * (covariance[0][0] + covariance[1][1] + covariance[2][2]);
  for (std::size_t k = 0; k < 3; ++k) covariance[k][k] += ridge;
  Position slope = difference({}, mean);
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t row = 0; row < 3; ++row) {
      if (row == k) continue;
      const double factor = covariance[row][k] / covariance[k][k];
      add_scaled(covariance[row], -factor, covariance[k]);
      slope[row] -= factor * slope[k];
    }
  }
  for (std::size_t k = 0; k < 3; ++k) slope[k] /= covariance[k][k];
  for (std::size_t i = 0; i < stencil.size; ++i) {
    stencil.weights[i] *= 1 + inner_product(slope, centred(i));
  }
  return stencil;
}

}  // namespace ifc
