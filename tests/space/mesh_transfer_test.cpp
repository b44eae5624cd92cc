#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "space/transfer_checks.hpp"

namespace ifc {
namespace {

using Mapping = std::function<Position(const Position&)>;
constexpr double kTurn = 2 * std::numbers::pi;

/// A lattice in the unit cube whose inner nodes are shaken by up to a third of a cell.
std::vector<Position> shaken_lattice(std::size_t n, std::size_t axes,
                                     Centering centering = Centering::node) {
  std::mt19937 random(n);
  auto positions = positions_of(Grid{std::vector(axes, n)}, centering);
  for (Position& p : positions) {
    for (double& x : p) {
      if (x > 0 && x < 1)
        x += (static_cast<double>(random() % 1000) / 1500 - 1.0 / 3) / static_cast<double>(n);
    }
  }
  return positions;
}

std::vector<Position> mapped(std::vector<Position> positions, const Mapping& mapping) {
  for (Position& p : positions) p = mapping(p);
  return positions;
}

Position on_annulus(const Position& p) {
  return {(0.3 + 0.7 * p[0]) * std::cos(kTurn * p[1]), (0.3 + 0.7 * p[0]) * std::sin(kTurn * p[1])};
}

double linear_field(const Position& p) { return 1 + 2 * p[0] - 3 * p[1] + p[2]; }

TEST_CASE("meshes of one to three dimensions converge at second order") {
  const std::size_t axes = GENERATE(1, 2, 3);
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const Grid target = mesh_of(shaken_lattice(axes == 3 ? 13 : 67, axes), axes);
  const auto error = [&](std::size_t n, const Field& field) {
    return transfer_error(mesh_of(shaken_lattice(n, axes, centering), axes), target, field);
  };
  CAPTURE(axes, centering);
  CHECK(error(8, smooth_field) / error(32, smooth_field) > 9);
  CHECK(error(32, linear_field) < 1e-5);
}

TEST_CASE("graded, curved, coplanar and shell meshes converge at second order") {
  const auto [name, dimensions, mapping] = GENERATE(table<std::string, std::size_t, Mapping>({
      {"annulus", 2, on_annulus},
      {"graded", 2,
       [](auto& p) {
         return Position{std::pow(p[0], 4), std::pow(p[1], 3)};
       }},
      {"flat in z", 3,
       [](auto& p) {
         return Position{p[0], p[1], 7};
       }},
      {"tilted plane in float", 3,
       [](auto& p) {
         return Position{float(p[0]), float(0.6 * p[1]), float(0.8 * p[1] + 0.3 * p[0])};
       }},
      {"sphere", 3,
       [](auto& p) {
         const double r = std::sin(0.2 + 2.5 * p[0]);
         return Position{r * std::cos(kTurn * p[1]), r * std::sin(kTurn * p[1]),
                         std::cos(0.2 + 2.5 * p[0])};
       }},
  }));
  const Grid target = mesh_of(mapped(shaken_lattice(53, 2), mapping), dimensions);
  const Grid coarse = mesh_of(mapped(shaken_lattice(24, 2), mapping), dimensions);
  const Grid fine = mesh_of(mapped(shaken_lattice(96, 2), mapping), dimensions);
  CAPTURE(name);
  CHECK(transfer_error(coarse, target, smooth_field) / transfer_error(fine, target, smooth_field) >
        9);
}

TEST_CASE("a boundary layer with cells 1e5 times longer than high is resolved") {
  const auto stretched = [](std::size_t n) {
    return mesh_of(mapped(positions_of(Grid{{n / 2, n}}),
                          [](auto& p) {
                            return Position{p[0], std::expm1(12 * p[1]) / 162754};
                          }),
                   2);
  };
  const Field layer = [](auto& p) { return std::tanh(p[1] / 1e-4) * (1 + std::sin(p[0])); };
  CHECK(transfer_error(stretched(60), stretched(83), layer) < 0.01);
}

TEST_CASE("units and origin do not matter, even when the axes differ in them") {
  const auto [x_unit, y_unit] = GENERATE(table<double, double>({{1e-9, 1e-9}, {2e5, 1e-6}}));
  const Mapping to_units = [a = x_unit, b = y_unit](auto& p) {
    return Position{a * (p[0] + 1000), b * p[1]};
  };
  const Field field = [a = x_unit, b = y_unit](auto& p) {
    return smooth_field({p[0] / a - 1000, p[1] / b});
  };
  const auto from = shaken_lattice(20, 2);
  const auto to = shaken_lattice(31, 2);
  CHECK(
      transfer_error(mesh_of(mapped(from, to_units), 2), mesh_of(mapped(to, to_units), 2), field) ==
      Approx(transfer_error(mesh_of(from, 2), mesh_of(to, 2), smooth_field)).epsilon(1e-3));
}

TEST_CASE("values do not cross a slit") {
  // Two plates, with a jump between them. Their faces have nodes at the same places when the slit
  // is far narrower than a cell, and even spacing when it is under half a cell: otherwise the nodes
  // alone cannot tell where it is.
  const auto [width, lower_nodes] = GENERATE(
      table<double, std::size_t>({{1e-6, 20}, {0.005, 20}, {0.025, 17}, {0.05, 17}, {0.2, 17}}));
  const auto plates = [gap = width](std::size_t upper, std::size_t lower, bool shaken) {
    const auto lattice = [&](std::size_t n) {
      return shaken ? shaken_lattice(n, 2) : positions_of(Grid{{n, n}});
    };
    auto nodes = lattice(upper);
    for (const Position& p : lattice(lower)) nodes.push_back({p[0], -gap - p[1]});
    return mesh_of(nodes, 2);
  };
  const Field side = [](auto& p) { return p[1] >= 0 ? 1.0 : -1.0; };
  CAPTURE(width);
  CHECK(transfer_error(plates(20, lower_nodes, width > 0.04), plates(71, 64, true), side) < 1e-6);
}

TEST_CASE("values do not cross a gap to points just outside the source's nodes") {
  const auto plates = [](std::size_t n, Centering centering) {
    auto nodes = shaken_lattice(n, 2, centering);
    for (const Position& p : shaken_lattice(n + 1, 2, centering))
      nodes.push_back({p[0], -.2 - p[1]});
    return mesh_of(nodes, 2);
  };
  const Field field = [](auto& p) { return (p[1] >= 0 ? 1 : -1) * linear_field(p); };
  CHECK(transfer_error(plates(20, Centering::cell), plates(45, Centering::node), field) < 1e-6);
}

TEST_CASE("on a line, samples that crowd up to a peak do not rise on into the gap after it") {
  const Grid samples{{7}, {0, 0.4, 0.46, 0.48, 0.49, 0.5, 1}};
  const std::vector<double> values{0, 1, 2, 3, 4, 5, 0};
  std::vector<double> result(2);
  Transfer(samples, {{2}, {0.51, 0.6}}, Centering::node).apply(values, result, {});
  CHECK_THAT(result, Catch::Approx(std::vector{4.9, 4.0}));
}

TEST_CASE("values do not cross a gap between two rods, to the centres of finer cells") {
  Grid centres{{20}};
  std::vector<double> values;
  for (int cell = 0; cell < 20; ++cell) {
    centres.coords.push_back(0.02 + 0.04 * cell + (cell < 10 ? 0 : 0.2));
    values.push_back(cell < 10 ? cell : -9);
  }
  std::vector<double> result(2);
  Transfer(centres, {{2}, {0.39, 0.61}}, Centering::node).apply(values, result, {});
  CHECK_THAT(result, Catch::Approx(std::vector{9.25, -9.0}));
}

TEST_CASE("coincident nodes keep their values, in any order and with duplicates") {
  auto nodes = mapped(shaken_lattice(15, 2), on_annulus);
  const Grid reversed = mesh_of({nodes.rbegin(), nodes.rend()}, 2);
  const Grid other = mesh_of(mapped(shaken_lattice(22, 2), on_annulus), 2);
  const double plain = transfer_error(mesh_of(nodes, 2), other, smooth_field);
  const auto once = nodes;
  for (int copy = 0; copy < 5; ++copy) nodes.insert(nodes.end(), once.begin(), once.end());
  CHECK(transfer_error(mesh_of(nodes, 2), reversed, smooth_field) < 1e-14);
  CHECK(transfer_error(mesh_of(nodes, 2), other, smooth_field) < 1.5 * plain);
}

TEST_CASE("a regular grid spans the mesh's bounding box, and stays bounded off the mesh") {
  const auto nodes = mapped(shaken_lattice(9, 2), [](auto& p) {
    return Position{2 + p[0], 5, 1.5 * p[1]};
  });
  std::vector<double> values;
  values.reserve(nodes.size());
  for (const Position& p : nodes) values.push_back(p[0] + 10 * p[2]);
  CHECK_THAT(transferred(mesh_of(nodes, 3), Grid{{2, 3}}, values),
             Catch::Approx(std::vector<double>{2, 9.5, 17, 3, 10.5, 18}));

  const Grid ring = mesh_of(mapped(shaken_lattice(30, 2), on_annulus), 2);
  values.resize(ring.nodes());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(i * i);
  const auto picture = transferred(ring, Grid{{60, 60}}, values);
  CHECK(std::all_of(picture.begin(), picture.end(), [](double v) { return std::abs(v) <= 6; }));
}

TEST_CASE("meshes of one, two or collinear nodes work") {
  CHECK(transferred(Grid{{1}, {3, 4}}, Grid{{2}, {0, 0, 9, 9}}, {7}) == std::vector<double>{7, 7});
  CHECK(transferred(Grid{{2}, {0, 0, 2, 2}}, Grid{{1}, {0.5, 0.5}}, {0, 4})[0] == Approx(1));
  CHECK(transferred(Grid{{3}, {5, 1, 2}}, Grid{{1}, {3}}, {50, 10, 20})[0] == Approx(30));
}

TEST_CASE("nodes in other units or dimensions are refused") {
  const Grid mesh = mesh_of(shaken_lattice(5, 2), 2);
  CHECK_THROWS_WITH(Transfer(mesh, Grid{{1}, {500, 500}}, Centering::node),
                    Catch::Contains("same units"));
  CHECK_THROWS_WITH(Transfer(mesh, Grid{{25}}, Centering::node), Catch::Contains("2-dimensional"));
}

}  // namespace
}  // namespace ifc
