#pragma once

#include <cmath>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/options.hpp"
#include "numerics/random.hpp"

namespace ifc::testing {

/// Eight inputs that act through one mixture, which suits a network or a ridge kernel, and no
/// other.
inline Level ridge_level(double mesh, std::size_t runs) {
  Random random(static_cast<std::uint64_t>(mesh) + runs);
  Level level{.label = mesh, .runs = runs, .grid = {{12}}};
  std::vector<double> y;
  for (std::size_t n = 0; n < runs; ++n) {
    double mixture = 0;
    for (int i = 0; i < 8; ++i) {
      mixture += std::cos(i) * level.x.emplace_back(random.uniform(-1, 1));
    }
    for (int j = 0; j < 12; ++j) y.push_back(std::tanh(2 * mixture + 0.3 * j - 2) * (1 + 1 / mesh));
  }
  level.y = y;
  return level;
}

inline Dataset ridge_study() { return {{ridge_level(8, 80), ridge_level(16, 25)}}; }

/// Leaves that study to the network.
inline constexpr Ingredients kNoRidges{.ridge_kernel = false};

}  // namespace ifc::testing
