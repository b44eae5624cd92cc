#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>
#include <vector>

#include "space/boundary.hpp"
#include "space/cell_meshes.hpp"
#include "space/element.hpp"
#include "space/quadrature.hpp"
#include "space/transfer_checks.hpp"

namespace ifc {
namespace {

double integral(const Grid& grid, const Field& field, Centering centering = Centering::node) {
  const std::vector<double> weights = quadrature_weights(grid, centering);
  const std::vector<Position> positions = positions_of(grid, centering);
  REQUIRE(weights.size() == positions.size());
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * field(positions[i]);
  return sum;
}

double measure(const Grid& grid) {
  return integral(grid, [](const Position&) { return 1.0; });
}

Grid skin_of(const Grid& grid) {
  Grid skin = mesh_of(positions_of(grid), grid.dimensions());
  skin.cells = boundary(grid);
  return skin;
}

/// By the divergence theorem, which needs every side to face outward. The sides must be flat.
double enclosed(const Grid& skin) {
  double sum = 0;
  for (std::size_t cell = 0; cell < skin.cells.size(); ++cell) {
    const Element side(skin, skin.cells, cell, 0);
    const auto& p = side.positions;
    if (skin.dimensions() == 2) sum += cross_product(p[0], p[1])[2] / 2;
    for (std::size_t i = 2; i < side.shape->corners; ++i)
      sum += inner_product(p[0], cross_product(p[i - 1], p[i])) / 6;
  }
  return sum;
}

TEST_CASE("a regular grid integrates over its extent") {
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const Grid block{.shape = {4, 1, 3}, .extent = {1, 3, 0, 5, -1, 2}};
  CHECK(integral(
            block, [](auto& p) { return p[0] * p[1] * p[2]; }, centering) ==
        Approx(4 * 12.5 * 1.5));
  // The trapezoid rule errs by h^2 f'' / 12, and the midpoint rule by minus half of that.
  const bool nodes = centering == Centering::node;
  CHECK(integral(
            Grid{{nodes ? 11U : 10U}}, [](auto& p) { return p[0] * p[0]; }, centering) ==
        Approx(1.0 / 3 + (nodes ? 1 : -0.5) / 600));
  CHECK(quadrature_weights(Grid{}, centering) == std::vector<double>{1});
}

TEST_CASE("cells integrate the polynomials of their degree") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  CAPTURE(filling.type);
  const double power = filling.quadratic() ? 2 : 1;
  const Field field = [&](const Position& p) {
    const double y = p[1] - 0.5 * p[2];
    return std::pow((p[0] - 5 - 0.7 * y + 0.4 * p[2]) / 2, power);  // Of x before the shear.
  };
  CHECK(integral(filled_cube(filling, 2, sheared), field) ==
        Approx(2 / (power + 1)).epsilon(1e-12));
  CHECK(measure(filled_cube(filling, 3, swirled)) == Approx(1).epsilon(1e-12));
}

TEST_CASE("curved solids, shells and curves have their measure") {
  constexpr double kPi = std::numbers::pi;
  const Grid pipe = filled_cube(
      filling_of(GENERATE(CellType::quadratic_tetrahedron, CellType::quadratic_hexahedron,
                          CellType::quadratic_wedge, CellType::quadratic_pyramid)),
      5, quarter_pipe);
  CHECK(measure(pipe) == Approx(3 * kPi / 4).epsilon(1e-4));
  CHECK(measure(skin_of(pipe)) == Approx(2 + 3 * kPi).epsilon(1e-4));
  CHECK(boundary(skin_of(pipe)).empty());
  const Grid end = filled_cube(filling_of(CellType::quadratic_quad), 5, quarter_pipe);
  CHECK(measure(skin_of(end)) == Approx(2 + 3 * kPi / 2).epsilon(1e-4));
}

TEST_CASE("a concave polygon has its area and its centroid") {
  const Grid corner{
      {6}, {2, 1, 1, 1, 1, 2, 0, 2, 0, 0, 2, 0}, {{CellType::polygon}, {0, 1, 2, 3, 4, 5}, {6}}};
  CHECK(measure(corner) == Approx(3));
  CHECK(integral(corner, [](auto& p) { return p[0]; }) == Approx(2.5));
  CHECK(enclosed(skin_of(corner)) == Approx(3));
}

TEST_CASE("the boundary of cells is closed and faces outward, however they are wound") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  CAPTURE(filling.type);
  const Grid skin =
      skin_of(filled_cube(filling, 3, [](Position p) { return sheared(swirled(p)); }));
  if (filling.dimensions == 1) {
    CHECK(skin.cells.types == std::vector(2, CellType::vertex));
    CHECK(skin.coords[skin.cells.nodes[0]] == 5);
    CHECK(skin.coords[skin.cells.nodes[1]] == 7);
  } else {
    CHECK(enclosed(skin) == Approx(2));
    CHECK(measure(skin_of(filled_cube(filling, 3, swirled))) == Approx(2 * filling.dimensions));
  }
}

TEST_CASE("a hexahedron that is collapsed into a wedge has five faces") {
  Grid mesh = filled_cube(filling_of(CellType::hexahedron), 1, sheared);
  mesh.cells.nodes = {0, 1, 2, 2, 4, 5, 6, 6};
  CHECK(boundary(mesh).size() == 5);
  CHECK(enclosed(skin_of(mesh)) == Approx(measure(mesh)));
}

TEST_CASE("a regular grid's boundary joins its outermost nodes") {
  const Grid block{.shape = {3, 4, 5}, .extent = {1, 3, 0, 5, -1, 2}};
  CHECK(boundary(block).size() == 2 * (2 * 3 + 3 * 4 + 4 * 2));
  CHECK(enclosed(skin_of(block)) == Approx(30));
  CHECK(enclosed(skin_of(Grid{{3, 4}})) == Approx(1));
  CHECK(boundary(Grid{{1, 7}}).nodes == std::vector<std::uint32_t>{0, 6});
  CHECK(boundary(Grid{}).empty());
}

TEST_CASE("nodes alone have no integral and no boundary") {
  const Grid nodes{{2}, {0, 1}};
  CHECK_THROWS_WITH(quadrature_weights(nodes, Centering::node), Catch::Contains("needs its cells"));
  CHECK_THROWS_WITH(boundary(nodes), Catch::Contains("needs its cells"));
}

}  // namespace
}  // namespace ifc
