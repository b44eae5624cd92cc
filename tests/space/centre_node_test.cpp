#include <catch2/catch.hpp>

#include "cell_meshes.hpp"
#include "space/boundary.hpp"
#include "space/element.hpp"
#include "space/quadrature.hpp"

namespace ifc {
namespace {

/// The term of the highest degree that the type holds, and its integral over the unit cube.
struct HighestTerm {
  CellType type;
  std::array<int, 3> powers;
  double integral;
};

TEST_CASE("cells with centre nodes reproduce and integrate their highest terms") {
  using enum CellType;
  const auto [type, powers, integral] =
      GENERATE(HighestTerm{biquadratic_quad, {2, 2, 0}, 1.0 / 9},
               HighestTerm{triquadratic_hexahedron, {2, 2, 2}, 1.0 / 27},
               HighestTerm{biquadratic_hexahedron, {2, 1, 2}, 1.0 / 18},
               HighestTerm{biquadratic_wedge, {1, 1, 2}, 1.0 / 12});
  CAPTURE(type);
  const auto term = [own = powers](const Position& p) {
    return std::pow(p[0], own[0]) * std::pow(p[1], own[1]) * std::pow(p[2], own[2]);
  };
  const Grid mesh = filled_cube(filling_of(type), 1, [](const Position& p) { return p; });
  const Element element(mesh, mesh.cells, 0, 0);
  const ElementPoint point = element.at({0.15, 0.7, 0.4});
  double unity = 0;
  double value = 0;
  for (std::size_t i = 0; i < element.shape->nodes(); ++i) {
    unity += point.functions[i].value;
    value += point.functions[i].value * term(element.positions[i]);
  }
  CHECK(unity == Approx(1).epsilon(1e-14));
  CHECK(value == Approx(term(point.position)).epsilon(1e-12));

  const std::vector<double> weights = quadrature_weights(mesh, Centering::node);
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * term(node_position(mesh, i));
  CHECK(sum == Approx(integral).epsilon(1e-12));
}

TEST_CASE("an element's bounds hold it, whichever nodes are moved") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  CAPTURE(filling.type);
  const Grid mesh = filled_cube(filling, 1, sheared);
  Element element(mesh, mesh.cells, 0, 0);
  const CellShape& shape = *element.shape;
  for (std::size_t first = 0; first < shape.nodes(); ++first) {
    for (std::size_t i = 0; i < shape.nodes(); ++i) element.positions[i][2] = i >= first ? 1 : 0;
    const BoundingBox bounds = element.bounds();
    for (const GaussPoint& point : gauss_rule(shape))
      REQUIRE(bounds.distance_squared(element.at(point.reference).position) < 1e-24);
  }
}

TEST_CASE("a boundary keeps the nodes at the centres of its faces") {
  const auto [type, nodes] = GENERATE(table<CellType, std::size_t>({
      {CellType::triquadratic_hexahedron, 6 * 9},
      {CellType::biquadratic_hexahedron, 4 * 9 + 2 * 8},
      {CellType::biquadratic_wedge, 4 * 9 + 4 * 6},
      {CellType::biquadratic_quad, 4 * 3},
  }));
  CHECK(boundary(filled_cube(filling_of(type), 1, sheared)).nodes.size() == nodes);
}

}  // namespace
}  // namespace ifc
