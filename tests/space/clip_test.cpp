#include "space/clip.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>
#include <vector>

#include "space/cell_meshes.hpp"
#include "space/clipped_weights.hpp"
#include "space/element.hpp"
#include "space/quadrature.hpp"
#include "space/transfer_checks.hpp"
#include "support/allocations.hpp"

namespace ifc {
namespace {

constexpr double kEndless = BoundingBox::kFar;
constexpr BoundingBox kEverywhere{{-kEndless, -kEndless, -kEndless},
                                  {kEndless, kEndless, kEndless}};

BoundingBox slab(std::size_t axis, double low, double high, BoundingBox box = kEverywhere) {
  box.low[axis] = low;
  box.high[axis] = high;
  return box;
}

double weighted_sum(const Grid& grid, const std::vector<double>& weights, const Field& field,
                    Centering centering = Centering::node) {
  const std::vector<Position> positions = positions_of(grid, centering);
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * field(positions[i]);
  return sum;
}

double integral_in(const Grid& mesh, const BoundingBox& box, const Field& field) {
  return weighted_sum(mesh, clipped_weights(mesh, box), field);
}

double size_in(const Grid& mesh, const BoundingBox& box) {
  return integral_in(mesh, box, [](const Position&) { return 1.0; });
}

/// By Simpson's rule along each axis with depth, which is exact for cubics.
double exact_in(const BoundingBox& box, const Field& field, Position at = {}, std::size_t k = 0) {
  if (k == 3) return field(at);
  double sum = 0;
  for (const double share : {0.0, 0.5, 1.0}) {
    at[k] = std::lerp(box.low[k], box.high[k], share);
    sum += (share == 0.5 ? 4 : 1) * exact_in(box, field, at, k + 1) / 6;
  }
  return box.extent(k) > 0 ? sum * box.extent(k) : sum;
}

/// Boxes and sections of the unit cube: through cells, on the faces at 0.5, and on the boundary.
std::vector<BoundingBox> parts_of_cube(std::size_t dimensions) {
  const std::vector<std::array<double, 2>> sides{{0.13, 0.71}, {0.5, 1}, {0.37, 0.37},
                                                 {0.5, 0.5},   {0, 0},   {1, 1}};
  std::vector<BoundingBox> boxes{{{}, {}}};
  for (std::size_t k = 0; k < dimensions; ++k) {
    std::vector<BoundingBox> finer;
    for (const BoundingBox& box : boxes) {
      for (const auto& [low, high] : sides) finer.push_back(slab(k, low, high, box));
    }
    boxes = finer;
  }
  return boxes;
}

Position as_it_is(const Position& p) { return p; }
double sloping(const Position& p) { return 1 + 2 * p[0] - 0.7 * p[1] + 0.4 * p[2]; }
double parabolic(const Position& p) { return sloping(p) + p[0] * p[0] - 2 * p[1] * (p[2] + p[0]); }
double trilinear(const Position& p) { return sloping(p) + 3 * p[0] * p[1] * (1 + p[2]); }

Approx rounded(double value) { return Approx(value).epsilon(0).margin(1e-12); }

TEST_CASE("every box and section of straight cells is exact") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const Grid mesh = filled_cube(filling, 2, as_it_is);
  const bool is_product = filling.cells.size() == 1 && filling.type != CellType::polygon &&
                          filling.type != CellType::polyhedron;
  const Field field = filling.quadratic() ? parabolic : is_product ? trilinear : sloping;
  const auto boxes = parts_of_cube(filling.dimensions);
  // A pyramid is not affine in its reference cube, and a quadratic one is divided finely.
  const bool is_divided = filling.type == CellType::quadratic_pyramid;
  for (std::size_t i = 0; i < boxes.size(); i += is_divided ? 23 : 1) {
    INFO(static_cast<int>(filling.type) << " in " << describe(boxes[i], 3));
    REQUIRE(integral_in(mesh, boxes[i], field) ==
            Approx(exact_in(boxes[i], field)).epsilon(is_divided ? 1e-3 : 0).margin(1e-12));
  }
}

TEST_CASE("a linear field is exact in turned and tapered cells with flat faces") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (filling.quadratic()) return;
  // A projective map keeps planes flat. The image holds the box from 0.2 to 0.5.
  const Grid mesh = filled_cube(filling, 3, [](const Position& p) {
    const double scale = 1 + 0.3 * p[0] + 0.2 * p[1] - 0.1 * p[2];
    return Position{(p[0] - 0.2 * p[1]) / scale, (p[1] + 0.1 * p[0]) / scale, p[2] / scale};
  });
  for (const std::size_t flat_axes : {0, 1, 2}) {
    BoundingBox box{{}, {}};
    for (std::size_t k = 0; k < filling.dimensions; ++k)
      box = slab(k, 0.21, k < flat_axes ? 0.21 : 0.48, box);
    INFO(static_cast<int>(filling.type) << " in " << describe(box, 3));
    CHECK(integral_in(mesh, box, sloping) == rounded(exact_in(box, sloping)));
  }
}

TEST_CASE("sections through the nodes, edges and diagonals of turned cells count once") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (filling.dimensions == 1 || filling.type == CellType::quadratic_pyramid) return;
  // A square on its corner, with diagonals of 2, and a depth of 1.
  const Grid mesh = filled_cube(filling, 2, [](const Position& p) {
    return Position{p[0] - p[1], p[0] + p[1] - 1, p[2]};
  });
  for (const double x : {-0.5, -0.3, 0.0, 0.25}) {
    INFO(static_cast<int>(filling.type) << " at " << x);
    const BoundingBox plane = slab(0, x, x);
    const double width = 2 - 2 * std::abs(x);
    CHECK(size_in(mesh, plane) == rounded(width));
    for (const double at : {-0.5, 0.0, 0.1, 0.25, width / 2})
      CHECK(size_in(mesh, slab(1, at, at, plane)) == rounded(1));
    for (const double at : {0.0, 0.25, 0.5})
      CHECK(size_in(mesh, slab(2, at, at, plane)) == rounded(width));
  }
}

TEST_CASE("boxes that tile curved cells add up to the whole, node by node") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const Grid mesh = filled_cube(filling, filling.dimensions == 3 ? 1 : 3, 3, [](Position p) {
    p[2] += 0.2 * std::sin(2 * p[0] + p[1]);
    p[1] += 0.2 * p[0] * p[0];
    return swirled(p);
  });
  std::vector<double> rest = quadrature_weights(mesh, Centering::node);
  for (const BoundingBox& box :
       {slab(0, -kEndless, 0.4), slab(0, 0.4, 0.45), slab(1, -1, 0.3, slab(0, 0.45, 9)),
        slab(1, 0.3, 9, slab(0, 0.45, 9))}) {
    const std::vector<double> part = clipped_weights(mesh, box);
    for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= part[i];
  }
  INFO(static_cast<int>(filling.type));
  for (const double weight : rest) REQUIRE(weight == rounded(0));
}

TEST_CASE("a clipper follows its mesh's points, and then allocates nothing") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  if (filling.dimensions == 1) return;
  Grid mesh = filled_cube(filling, 3, as_it_is);
  const Grid moved = filled_cube(filling, 3, swirled);
  Clipper clipper(mesh);
  std::vector<double> weights(mesh.nodes());
  const std::vector boxes{kEverywhere, slab(0, 0.2, 0.7, slab(1, 0.4, 9)), slab(0, 0.45, 0.45),
                          slab(0, 0.1, 0.5, slab(1, 0, 0))};
  for (const BoundingBox& box : boxes) clipper.weigh(bounding_box(mesh), box, weights);
  mesh.coords = moved.coords;
  for (const BoundingBox& box : boxes) {
    INFO(static_cast<int>(filling.type) << " in " << describe(box, 3));
    const auto weigh = [&] { clipper.weigh(bounding_box(mesh), box, weights); };
    weigh();
    CHECK_THAT(weights, Catch::Approx(clipped_weights(moved, box)).margin(1e-14));
    if (!has_pieces(filling.type)) CHECK(testing::count_allocations(weigh) == 0);
  }
}

TEST_CASE("a section's integrals along its axis add up to the box's") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const Grid mesh = filled_cube(filling, 2, swirled);
  const BoundingBox sides = filling.dimensions > 1 ? slab(1, 0.3, 0.8) : kEverywhere;
  constexpr int kSlices = 16;
  double sum = 0;
  for (int i = 0; i < kSlices; ++i) {
    const double x = 0.25 + 0.5 * (i + 0.5) / kSlices;
    sum += integral_in(mesh, slab(0, x, x, sides), sloping) * 0.5 / kSlices;
  }
  INFO(static_cast<int>(filling.type));
  CHECK(sum == Approx(integral_in(mesh, slab(0, 0.25, 0.75, sides), sloping)).epsilon(1e-3));
}

TEST_CASE("bent cells are clipped to within a thousandth") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const Grid mesh = filled_cube(filling, 2, swirled);
  for (const double high : {0.37, 0.81}) {
    BoundingBox box{{0.37}, {high}};
    for (std::size_t k = 1; k < filling.dimensions; ++k) box.high[k] = 1;
    INFO(static_cast<int>(filling.type) << " up to " << high);
    CHECK(integral_in(mesh, box, sloping) == Approx(exact_in(box, sloping)).epsilon(1e-3));
  }
}

TEST_CASE("a thin pipe and a shell are cut across and along") {
  const auto type = GENERATE(CellType::quadratic_hexahedron, CellType::quadratic_wedge,
                             CellType::quadratic_quad, CellType::quadratic_triangle);
  constexpr double kWall = 1e-4;
  const Filling filling = filling_of(type);
  const Grid pipe = filled_cube(filling, 4, 3, [](const Position& p) {
    const double angle = std::numbers::pi / 2 * p[0];
    const double radius = 1 + kWall * p[2];
    return Position{radius * std::cos(angle), radius * std::sin(angle), 5 * p[1]};
  });
  const double wall = filling.dimensions == 3 ? kWall : 1;
  const auto near = [&](double size) { return Approx(size * wall).epsilon(1e-3); };
  const double arc = std::numbers::pi / 2;
  CHECK(size_in(pipe, slab(2, 0, 2.1)) == near(2.1 * arc));
  for (const double z : {0.0, 2.1, 2.5}) CHECK(size_in(pipe, slab(2, z, z)) == near(arc));
  CHECK(size_in(pipe, slab(0, 0.5, 2)) == near(5 * std::acos(0.5)));
  // A slanting cut follows the slope of a straight piece, which is off by up to half its angle.
  const double slant = filling.dimensions == 3 ? kWall / std::sqrt(0.75) : 1;
  CHECK(size_in(pipe, slab(0, 0.5, 0.5)) == Approx(5 * slant).epsilon(0.015));
}

TEST_CASE("a curved edge between cells that are divided differently counts once") {
  const Grid horn = filled_cube(filling_of(CellType::quadratic_quad), 4, 3, [](const Position& p) {
    const double radius = 1 + 4 * std::max(p[1] - 0.5, 0.0);
    return Position{radius * std::cos(p[0] / 4), radius * std::sin(p[0] / 4), p[1]};
  });
  CHECK(size_in(horn, slab(2, 0.5, 0.5)) == Approx(0.25));
}

TEST_CASE("a line in space is clipped by length, and a plane takes its value") {
  const Grid rod = filled_cube(filling_of(CellType::line), 4, 3, [](const Position& p) {
    return Position{p[0], 2 * p[0], 2 * p[0]};
  });
  CHECK(size_in(rod, slab(1, 0.2, 1.4)) == rounded(1.8));
  for (const double x : {0.0, 0.3, 0.5})
    CHECK(integral_in(rod, slab(0, x, x), sloping) == rounded(sloping({x, 2 * x, 2 * x})));
}

TEST_CASE("a shell's cells in a plane count by area, and in only one of the boxes beside it") {
  // A step: up, along z = 1, and up again.
  const Grid step = filled_cube(filling_of(CellType::quad), 3, 3, [](const Position& p) {
    return Position{p[0] > 0.5 ? 2.0 : 0.0, p[1], p[0] < 0.1 ? 0.0 : p[0] < 0.9 ? 1.0 : 2.0};
  });
  CHECK(size_in(step, slab(2, 1, 1)) == rounded(2));
  CHECK(size_in(step, slab(2, 0, 1)) == rounded(1));
  CHECK(size_in(step, slab(2, 1, 2)) == rounded(3));
  CHECK(size_in(step, slab(1, 0.2, 0.7, slab(2, 1, 2))) == rounded(1.5));
}

TEST_CASE("a section finds a wall in rounded positions, and cells far thinner than that rounding") {
  const auto type = GENERATE(CellType::quad, CellType::triangle, CellType::tetrahedron);
  const Grid mesh = filled_cube(filling_of(type), 4, [](const Position& p) {
    return Position{p[0] + 1e-7 * std::sin(1e3 * p[1] + 9 * p[2]), std::pow(p[1], 12), p[2]};
  });
  for (const double x : {0.0, 0.5, 1.0}) CHECK(size_in(mesh, slab(0, x, x)) == Approx(1));
  const auto height = [](const Position& p) { return p[1]; };
  CHECK(size_in(mesh, slab(1, 0, 0)) == Approx(1));
  CHECK(integral_in(mesh, slab(1, 3e-8, 3e-8), height) == Approx(3e-8));
}

TEST_CASE("values in cells are constant there, and a face with a hanging node has their mean") {
  // One tall cell beside two short ones and a gap.
  Grid mesh{{3}, std::vector<double>(6)};
  mesh.corners = {0, 0, 1, 0, 1, 3, 0, 3, 2, 0, 2, 1, 1, 1, 2, 2, 1, 2};
  for (const auto& cell : {std::array{0U, 1U, 2U, 3U}, {1, 4, 5, 6}, {6, 5, 7, 8}})
    mesh.cells.add(CellType::quad, cell);
  CHECK_THAT(clipped_weights(mesh, slab(0, 0.75, 1.5)), Catch::Approx(std::vector{0.75, 0.5, 0.5}));
  CHECK_THAT(clipped_weights(mesh, slab(1, 0, 2, slab(0, 1, 1))),
             Catch::Approx(std::vector{1.0, 0.5, 0.5}));
  CHECK_THAT(clipped_weights(mesh, slab(1, 2, 2)), Catch::Approx(std::vector{1.0, 0.0, 1.0}));
}

TEST_CASE("a concave polygon is clipped without what its fan sweeps outside it") {
  Grid mesh{{6}, {2, 0, 2, 1, 1, 1, 1, 2, 0, 2, 0, 0}};
  mesh.cells.add(CellType::polygon, std::array{0U, 1U, 2U, 3U, 4U, 5U});
  CHECK(size_in(mesh, slab(1, 0.5, 1.5)) == rounded(1.5));
  for (const auto& [y, width] : {std::pair{0.5, 2.0}, {1, 2}, {1.2, 1}})
    CHECK(size_in(mesh, slab(1, y, y)) == rounded(width));
  CHECK(size_in(mesh, slab(0, 1, 1)) == rounded(2));
}

TEST_CASE("every box and section of a regular grid is exact") {
  const Grid grid{{3, 5, 4}};
  for (const BoundingBox& box : parts_of_cube(3)) {
    INFO(describe(box, 3));
    REQUIRE(weighted_sum(grid, lattice_weights(grid, Centering::node, box), trilinear) ==
            rounded(exact_in(box, trilinear)));
  }
  // Values at 1, 3 and 5 are joined by lines, and level beyond.
  const Grid cells{.shape = {3}, .extent = {0, 6}};
  CHECK_THAT(lattice_weights(cells, Centering::cell, {{0.5}, {2}}),
             Catch::Approx(std::vector{1.25, 0.25, 0.0}));
  CHECK_THAT(lattice_weights(cells, Centering::cell, {{6}, {6}}),
             Catch::Approx(std::vector{0.0, 0.0, 1.0}));
}

}  // namespace
}  // namespace ifc
