#include <catch2/catch.hpp>
#include <cmath>
#include <random>
#include <vector>

#include "space/cell_locator.hpp"
#include "space/cell_meshes.hpp"
#include "space/element.hpp"
#include "space/transfer_checks.hpp"

namespace ifc {
namespace {

Position unwarped(const Position& p) { return p; }

/// In the unit line, square or cube, and then warped. A fifth of the coordinates are on a face.
std::vector<Position> scattered(std::size_t count, std::size_t dimensions, const Bending& warp) {
  std::mt19937 random(7);
  std::vector<Position> points(count);
  for (Position& p : points) {
    for (std::size_t k = 0; k < dimensions; ++k) {
      p[k] = std::clamp(static_cast<double>(random() % 12'500) / 1e4 - 0.125, 0.0, 1.0);
    }
    p = warp(p);
  }
  return points;
}

double plane_field(const Position& p) { return 1 + 2 * p[0] - 3 * p[1] + p[2]; }

TEST_CASE("each shape function is 1 at its own node, and has the slope of finite differences") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  CAPTURE(filling.type);
  const Grid mesh = filled_cube(filling, 2, swirled);
  const CellLocator locator(mesh);
  for (std::uint32_t node = 0; node < mesh.nodes(); ++node) {
    const CellPoint point = locator.locate(node_position(mesh, node));
    double own = 0;
    for (std::size_t i = 0; i < point.size; ++i)
      own += (point.nodes[i] == node ? 1 : -1) * std::abs(point.weights[i]);
    REQUIRE(own == Approx(1).epsilon(1e-9));
  }

  // No function is more than quadratic along an axis, so central differences are exact.
  const CellShape& shape = *find_shape(filling.type);
  const Position centre{0.2, 0.35, 0.15};
  for (std::size_t k = 0; k < 3; ++k) {
    Position up = centre;
    Position down = centre;
    up[k] += 0.5;
    down[k] -= 0.5;
    for (std::size_t i = 0; i < shape.nodes(); ++i) {
      REQUIRE(shape.functions(centre)[i].slope[k] ==
              Approx(shape.functions(up)[i].value - shape.functions(down)[i].value).margin(1e-12));
    }
  }
}

TEST_CASE("cells reproduce the polynomials of their degree") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const std::size_t axes = filling.dimensions;
  const Field polynomial = [&](const Position& p) {
    const double square =
        p[0] * (p[0] - 2 * p[1] + p[2]) + p[1] * (3 * p[1] + 5 * p[2]) - p[2] * p[2];
    return plane_field(p) + (filling.quadratic() ? square : 0);
  };
  CAPTURE(filling.type);
  CHECK(transfer_error(filled_cube(filling, 3, sheared),
                       mesh_of(scattered(200, axes, sheared), axes), polynomial) < 1e-11);
}

TEST_CASE("every point of a bent mesh is found inside a cell, and converges at the cell's order") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const auto points = scattered(400, filling.dimensions, unwarped);
  const Grid target = mesh_of(points, filling.dimensions);
  const Grid coarse = filled_cube(filling, 4, swirled);
  CAPTURE(filling.type);
  const CellLocator locator(coarse);
  for (const Position& p : points) REQUIRE(locator.locate(p).distance < 1e-12);
  CHECK(transfer_error(coarse, target, plane_field) < 1e-12);
  // Tripling the cells gains 9 or 27 times in the limit.
  CHECK(transfer_error(coarse, target, smooth_field) /
            transfer_error(filled_cube(filling, 12, swirled), target, smooth_field) >
        (filling.quadratic() ? 15 : 6));
}

TEST_CASE("most points get a guess, and a wrong one changes no distance") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (filling.dimensions == 1) return;
  // A surface lies in space. Some points are beyond the curved walls.
  const Grid mesh = filled_cube(filling, 4, 3, quarter_pipe);
  const CellLocator locator(mesh);
  std::vector<MeshNode> points;
  for (const Position& p : scattered(200, filling.dimensions, quarter_pipe)) points.push_back({p});
  const std::vector<CellLocator::Guess> guesses = locator.guess(points);
  CAPTURE(filling.type);
  CHECK(std::count(guesses.begin(), guesses.end(), CellLocator::kNoGuess) < 20);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double distance = locator.locate(points[i].position).distance;
    for (const CellLocator::Guess guess : {guesses[i], guesses[(i + 1) % points.size()]})
      REQUIRE(locator.locate(points[i].position, guess).distance == Approx(distance).margin(1e-7));
  }
}

TEST_CASE("points are found in thin cells that are strongly bent") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (!filling.quadratic() || filling.dimensions == 1) return;
  // Quadratic cells follow this exactly.
  const Bending arch = [](const Position& p) {
    return Position{p[0], 0.02 * p[1] + 6 * p[0] * (1 - p[0]), p[2]};
  };
  const Grid mesh = filled_cube(filling, GENERATE(1, 2), 3, arch);
  const CellLocator locator(mesh);
  CAPTURE(filling.type);
  for (const Position& p : scattered(300, filling.dimensions, arch))
    REQUIRE(locator.locate(p).distance < 1e-12);
}

TEST_CASE("points beyond a curved boundary extend the nearest cell") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (filling.dimensions == 1) return;
  const Grid target = mesh_of(scattered(300, filling.dimensions, quarter_pipe), filling.dimensions);
  CAPTURE(filling.type);
  CHECK(transfer_error(filled_cube(filling, 4, quarter_pipe), target, plane_field) < 1e-12);
}

TEST_CASE("a point far outside gets its distance and bounded weights") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const Grid mesh = filled_cube(filling, 3, unwarped);
  const CellLocator locator(mesh);
  const Bending around = [](const Position& p) {
    return Position{7 * p[0] - 3, 7 * p[1] - 3, 7 * p[2] - 3};
  };
  CAPTURE(filling.type);
  for (const Position& p : scattered(100, 3, around)) {
    const CellPoint point = locator.locate(p);
    REQUIRE(point.distance ==
            Approx(std::sqrt(bounding_box(mesh).distance_squared(p))).margin(1e-9));
    // A collapsed cell lists a node twice.
    std::vector<double> weights(mesh.nodes());
    point.add_to(weights);
    double gain = 0;
    for (const double weight : weights) gain += std::abs(weight);
    REQUIRE(gain < (filling.quadratic() ? 7.001 : 3.001));
  }
}

TEST_CASE("shells and curves in space converge at their cells' order") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (filling.dimensions == 3) return;
  const Bending helix = [](const Position& p) {
    return Position{std::cos(3 * p[0]), std::sin(3 * p[0]), p[1] + p[0]};
  };
  const Grid target = mesh_of(scattered(300, filling.dimensions, helix), 3);
  const auto error = [&](std::size_t n) {
    return transfer_error(filled_cube(filling, n, 3, helix), target, smooth_field);
  };
  CAPTURE(filling.type);
  CHECK(error(10) / error(30) > (filling.quadratic() ? 15 : 6));
}

TEST_CASE("a boundary layer on a curved wall keeps its wall values") {
  // The first cells are 1e4 times longer than high, and finer wall nodes lie far outside them.
  const Bending layer = [](const Position& p) {
    return quarter_pipe({1 - std::expm1(10 * p[0]) / std::expm1(10), p[1]});
  };
  const Grid mesh =
      filled_cube(filling_of(GENERATE(CellType::triangle, CellType::quad)), 16, layer);
  const Grid wall = mesh_of(scattered(200, 2,
                                      [&](const Position& p) {
                                        return layer({0, p[1]});
                                      }),
                            2);
  CHECK(transfer_error(mesh, wall, [](const Position& p) { return std::atan2(p[1], p[0]); }) <
        1e-4);
}

TEST_CASE("values do not cross a crack whose faces have the same coordinates") {
  const Grid mesh{{8},
                  {0, 0, 9, 0, 9, 1, 0, 1, 0, 0, 9, 0, 9, -1, 0, -1},
                  {{CellType::quad, CellType::quad}, {0, 1, 2, 3, 4, 5, 6, 7}, {4, 8}}};
  CHECK(transferred(mesh, Grid{{2}, {4, 1e-9, 4, -1e-9}}, {1, 1, 1, 1, -1, -1, -1, -1}) ==
        std::vector<double>{1, -1});
}

TEST_CASE("cells that have collapsed give sound values") {
  Grid mesh{{4}, {0, 0, 1, 0, 0, 1, 2, 0}};
  mesh.cells = {{CellType::triangle, CellType::triangle, CellType::quad},
                {0, 0, 0, 0, 1, 3, 0, 1, 2, 2},
                {3, 6, 10}};
  const Grid target{{5}, {0, 0, 0.2, 0.3, 0, 1, 0.5, 0, 1.5, 0}};
  CHECK(transfer_error(mesh, target, plane_field) < 1e-12);
}

TEST_CASE("the units of the axes do not matter to cells") {
  const Filling filling = filling_of(GENERATE(CellType::triangle, CellType::quadratic_quad));
  const Bending to_units = [](const Position& p) {
    return Position{2e3 * (p[0] + 10), 1e-6 * p[1]};
  };
  const Field field = [](const Position& p) {
    return smooth_field({p[0] / 2e3 - 10, p[1] / 1e-6});
  };
  const Grid mesh =
      filled_cube(filling, 6, [&](const Position& p) { return to_units(swirled(p)); });
  CHECK(transfer_error(mesh, mesh_of(scattered(200, 2, to_units), 2), field) ==
        Approx(transfer_error(filled_cube(filling, 6, swirled),
                              mesh_of(scattered(200, 2, unwarped), 2), smooth_field))
            .epsilon(1e-3));
}

}  // namespace
}  // namespace ifc
