#pragma once

#include "studies/study.hpp"

namespace ifc::testing {

/// A run's value at a place, for its two inputs and the mesh's spacing.
using MovingField = std::function<double(std::span<const double>, const Position&, double)>;

/// It is a few cells wide, and slants with the second axis.
inline double moving_front(std::span<const double> x, const Position& p, double spacing) {
  const double place = 0.2 + 0.4 * x[0] + 0.1 * x[1] * x[1] + 0.15 * p[1];
  return 2 + (1 + x[1]) * std::tanh((place - p[0]) / (0.01 + spacing));
}

inline Level moving_level(double mesh, const Grid& grid, const std::vector<double>& x,
                          const std::vector<MovingField>& channels) {
  return level_from(mesh, grid, x, 2, [&](std::span<const double> own) {
    std::vector<double> values;
    for (const MovingField& field : channels) {
      for (std::size_t j = 0; j < grid.nodes(); ++j)
        values.push_back(field(own, node_position(grid, j), 1 / mesh));
    }
    return values;
  });
}

/// Nested runs at two meshes, and tests at the finer.
inline Study moving_study(const std::function<Grid(std::size_t)>& grid_of, std::size_t finest,
                          const std::vector<MovingField>& channels, const Sizes& runs = {20, 7}) {
  const auto level = [&](std::size_t mesh, std::size_t count, std::uint64_t seed) {
    return moving_level(static_cast<double>(mesh), grid_of(mesh), random_inputs(count, 2, seed),
                        channels);
  };
  Study study{{{level(finest, runs.back(), 1)}}, {{level(finest, 24, 2)}}};
  if (runs.size() > 1) study.train.levels.push_back(level(2 * finest / 3, runs[0], 1));
  for (std::size_t c = 0; c < channels.size() && channels.size() > 1; ++c)
    study.train.channels.emplace_back(1, static_cast<char>('a' + c));
  study.test.channels = study.train.channels;
  return study;
}

inline Grid even_line(std::size_t cells) { return {{cells + 1}}; }

/// The network's trial takes most of the time in a small study that is hard.
inline TrainOptions without_network(bool alignment = true) {
  return {.ingredients = {.neural_ode = false, .alignment = alignment}};
}

}  // namespace ifc::testing
