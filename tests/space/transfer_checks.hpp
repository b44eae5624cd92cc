#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "space/geometry.hpp"
#include "space/transfer.hpp"

namespace ifc {

using Field = std::function<double(const Position&)>;

inline double smooth_field(const Position& p) {
  return std::sin(3 * p[0] + 1) * std::cos(2 * p[1] - p[2]) + p[1] * p[2];
}

inline std::vector<Position> positions_of(const Grid& grid, Centering centering = Centering::node) {
  std::vector<Position> positions(grid.nodes());
  for (std::size_t node = 0; node < positions.size(); ++node) {
    if (grid.unstructured()) {
      positions[node] = node_position(grid, node);
      continue;
    }
    std::size_t rest = node;
    for (std::size_t k = grid.shape.size(); k-- > 0; rest /= grid.shape[k]) {
      const auto i = static_cast<double>(rest % grid.shape[k]);
      const auto n = static_cast<double>(grid.shape[k]);
      positions[node][k] = centering == Centering::cell || n == 1 ? (i + 0.5) / n : i / (n - 1);
      if (grid.extent.empty()) continue;
      positions[node][k] =
          std::lerp(grid.extent[2 * k], grid.extent[2 * k + 1], positions[node][k]);
    }
  }
  return positions;
}

inline Grid mesh_of(const std::vector<Position>& positions, std::size_t dimensions) {
  Grid mesh{{positions.size()}};
  for (const Position& p : positions) {
    mesh.coords.insert(mesh.coords.end(), p.data(), p.data() + dimensions);
  }
  return mesh;
}

inline std::vector<double> transferred(const Grid& from, const Grid& to,
                                       const std::vector<double>& values,
                                       Centering centering = Centering::node) {
  const Transfer transfer(from, to, centering);
  std::vector<double> result(to.nodes(), NAN);
  std::vector<double> scratch(transfer.scratch_size(), NAN);
  transfer.apply(values, result, scratch);
  return result;
}

/// The largest error at the target's nodes; NaN if any value is.
inline double transfer_error(const Grid& from, const Grid& to, const Field& field,
                             Centering centering = Centering::node) {
  std::vector<double> values;
  for (const Position& p : positions_of(from, centering)) values.push_back(field(p));
  const auto result = transferred(from, to, values, centering);
  const auto targets = positions_of(to, centering);
  double largest = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (std::isnan(result[i])) return NAN;
    largest = std::max(largest, std::abs(result[i] - field(targets[i])));
  }
  return largest;
}

}  // namespace ifc
