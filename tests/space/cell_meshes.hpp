#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numbers>
#include <vector>

#include "space/geometry.hpp"

namespace ifc {

using Bending = std::function<Position(const Position&)>;
using CornerLists = std::vector<std::vector<std::size_t>>;

/// One way to fill a cube, written out from VTK's pictures of its cells. Corner c of the cube has
/// the bits of c for x, y and z, and corner 8 is its centre.
struct Filling {
  CellType type;
  std::size_t dimensions;
  CornerLists cells;
  CornerLists edges = {};  ///< Those that have a node, in order; then likewise faces and the cell.

  [[nodiscard]] bool quadratic() const { return !edges.empty(); }
};

inline std::vector<Filling> all_fillings() {
  using enum CellType;
  const CornerLists triangles{{0, 1, 3}, {0, 2, 3}};  // The second is clockwise.
  const CornerLists tetrahedra{{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7},
                               {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}};
  const CornerLists hexahedra{{0, 1, 3, 2, 4, 5, 7, 6}};
  const CornerLists wedges{{0, 1, 3, 4, 5, 7}, {0, 2, 3, 4, 6, 7}};
  const CornerLists pyramids{{0, 1, 3, 2, 8}, {4, 5, 7, 6, 8}, {0, 1, 5, 4, 8},
                             {2, 3, 7, 6, 8}, {0, 2, 6, 4, 8}, {1, 3, 7, 5, 8}};
  std::vector<Filling> all{
      {line, 1, {{0, 1}}},
      {triangle, 2, triangles},
      {quad, 2, {{0, 1, 3, 2}}},
      {polygon, 2, {{0, 2, 3, 1}}},
      {tetrahedron, 3, tetrahedra},
      {hexahedron, 3, hexahedra},
      {wedge, 3, wedges},
      {pyramid, 3, pyramids},
      {quadratic_line, 1, {{0, 1}}, {{0, 1}}},
      {quadratic_triangle, 2, triangles, {{0, 1}, {1, 2}, {2, 0}}},
      {quadratic_quad, 2, {{0, 1, 3, 2}}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}},
      {quadratic_tetrahedron, 3, tetrahedra, {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}}},
      {quadratic_hexahedron,
       3,
       hexahedra,
       {{0, 1},
        {1, 2},
        {2, 3},
        {3, 0},
        {4, 5},
        {5, 6},
        {6, 7},
        {7, 4},
        {0, 4},
        {1, 5},
        {2, 6},
        {3, 7}}},
      {quadratic_wedge,
       3,
       wedges,
       {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}, {2, 5}}},
      {quadratic_pyramid,
       3,
       pyramids,
       {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 4}, {1, 4}, {2, 4}, {3, 4}}},
  };
  const auto add = [&](CellType type, CellType without, const CornerLists& centres) {
    Filling own =
        *std::find_if(all.begin(), all.end(), [&](auto& one) { return one.type == without; });
    own.type = type;
    own.edges.insert(own.edges.end(), centres.begin(), centres.end());
    all.push_back(own);
  };
  add(biquadratic_triangle, quadratic_triangle, {{0, 1, 2}});
  add(biquadratic_quad, quadratic_quad, {{0, 1, 2, 3}});
  add(biquadratic_wedge, quadratic_wedge, {{0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}});
  CornerLists faces{{0, 3, 7, 4}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 2, 6, 7}};
  add(biquadratic_hexahedron, quadratic_hexahedron, faces);
  faces.insert(faces.end(), {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 2, 3, 4, 5, 6, 7}});
  add(triquadratic_hexahedron, quadratic_hexahedron, faces);
  // A cube whose top and bottom are cut into triangles.
  all.push_back({polyhedron, 3, {{0, 1, 3, 3, 8, 0, 3, 2, 2, 8, 4, 7, 5, 5, 8, 4, 6, 7, 7, 8,
                                  0, 4, 5, 1, 8, 2, 3, 7, 6, 8, 0, 2, 6, 4, 8, 1, 5, 7, 3, 8}}});
  return all;
}

inline Filling filling_of(CellType type) {
  const auto all = all_fillings();
  return *std::find_if(all.begin(), all.end(),
                       [&](const Filling& one) { return one.type == type; });
}

/// The unit line, square or cube in `n` cubes a side, each filled, and then warped into `space`
/// axes.
inline Grid filled_cube(const Filling& filling, std::size_t n, std::size_t space,
                        const Bending& warp) {
  Grid mesh;
  std::map<Position, std::uint32_t> numbers;
  const auto number_of = [&](Position p) {
    const auto [entry, is_new] = numbers.try_emplace(p, numbers.size());
    for (double& x : p) x /= static_cast<double>(n);
    p = warp(p);
    if (is_new) mesh.coords.insert(mesh.coords.end(), p.data(), p.data() + space);
    return entry->second;
  };
  const Grid cubes{std::vector(filling.dimensions, n)};
  for (std::size_t cube = 0; cube < cubes.nodes(); ++cube) {
    const std::array origin{cube % n, cube / n % n, cube / n / n};
    for (const auto& corners : filling.cells) {
      std::vector<Position> positions;
      for (const std::size_t corner : corners) {
        Position& p = positions.emplace_back();
        for (std::size_t k = 0; k < 3; ++k) {
          p[k] = static_cast<double>(origin[k] + (corner >> k & 1U)) + (corner == 8 ? 0.5 : 0);
        }
      }
      for (const auto& edge : filling.edges) {
        Position middle{};
        for (const std::size_t end : edge)
          add_scaled(middle, 1.0 / static_cast<double>(edge.size()), positions[end]);
        positions.push_back(middle);
      }
      std::vector<std::uint32_t> nodes(positions.size());
      std::transform(positions.begin(), positions.end(), nodes.begin(), number_of);
      mesh.cells.add(filling.type, nodes);
    }
  }
  mesh.shape = {numbers.size()};
  return mesh;
}

inline Grid filled_cube(const Filling& filling, std::size_t n, const Bending& warp) {
  return filled_cube(filling, n, filling.dimensions, warp);
}

/// Doubles every length, area and volume, and keeps edges straight.
inline Position sheared(const Position& p) {
  return {2 * p[0] + 0.7 * p[1] - 0.4 * p[2] + 5, p[1] + 0.5 * p[2], p[2]};
}

/// Bends the inside of the unit cube, and keeps each of its faces in its plane.
inline Position swirled(const Position& p) {
  Position result = p;
  for (std::size_t k = 0; k < 3; ++k) {
    result[k] += 0.4 * p[k] * (1 - p[k]) * std::cos(3 * p[(k + 1) % 3] + 2 * p[(k + 2) % 3]);
  }
  return result;
}

/// A quarter of a pipe, with radii 1 and 2.
inline Position quarter_pipe(const Position& p) {
  const double angle = std::numbers::pi / 2 * p[1];
  return {(1 + p[0]) * std::cos(angle), (1 + p[0]) * std::sin(angle), p[2]};
}

}  // namespace ifc
