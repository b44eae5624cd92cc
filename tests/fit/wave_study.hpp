#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "ifc/dataset.hpp"
#include "numerics/random.hpp"

namespace ifc::testing {

/// A travelling wave in two inputs, with an error of first order in 1 / mesh.
inline Level wave_level(double mesh, std::size_t runs, const Grid& grid, Random& random) {
  Level level{.label = mesh, .runs = runs, .grid = grid};
  std::vector<double> y;
  for (std::size_t n = 0; n < runs; ++n) {
    const double phase = random.uniform();
    const double height = random.uniform(1, 2);
    level.x.insert(level.x.end(), {phase, height});
    for (std::size_t i = 0; i < grid.nodes(); ++i) {
      const double place = static_cast<double>(i) / static_cast<double>(grid.nodes());
      y.push_back(height * std::sin(5 * place + phase) + 2 / mesh * std::cos(9 * place - height));
    }
  }
  level.y = std::move(y);
  return level;
}

/// Levels given as (mesh, runs).
inline Dataset wave_study(const std::vector<std::pair<double, std::size_t>>& levels,
                          const Grid& grid) {
  Random random(1);
  Dataset dataset;
  for (const auto& [mesh, runs] : levels) {
    dataset.levels.push_back(wave_level(mesh, runs, grid, random));
  }
  return dataset;
}

/// Every run at a mesh of its own, from 8 to 32.
inline Dataset graded_wave_study(std::size_t runs, const Grid& grid) {
  std::vector<std::pair<double, std::size_t>> levels;
  for (std::size_t n = 0; n < runs; ++n) {
    levels.emplace_back(8 * std::pow(4, static_cast<double>(n) / static_cast<double>(runs - 1)), 1);
  }
  return wave_study(levels, grid);
}

}  // namespace ifc::testing
