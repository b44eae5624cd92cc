#include <catch2/catch.hpp>

#include <numeric>

#include "space/bisection.hpp"
#include "space/boundary.hpp"
#include "space/cell_meshes.hpp"
#include "space/quadrature.hpp"
#include "studies/study.hpp"

namespace ifc::testing {
namespace {

double peak_at(double centre, const Position& p, std::size_t dimensions) {
  const double square = std::pow(p[0] - centre, 2) + (dimensions > 1 ? std::pow(p[1] - 0.5, 2) : 0);
  return 1 / (1 + square / std::pow(dimensions > 1 ? 0.04 : 0.004, 2));
}

/// A narrow peak at the input, on a mesh that is refined there.
Level run_refined_at(double centre, CellType type, bool has_cells) {
  Grid mesh = filled_cube(filling_of(type), type == CellType::line ? 16 : 4,
                          [](const Position& p) { return p; });
  const std::size_t dimensions = mesh.dimensions();
  while (bisect_cells(mesh, [&](const Position& p, double length) {
    return length > (dimensions > 1 ? 0.02 : 0.001) / std::sqrt(peak_at(centre, p, dimensions));
  })) {
  }
  if (!has_cells) mesh.cells = {};
  return level_from(8, mesh, {centre}, 1, [&](auto) {
    std::vector<double> y;
    for (std::size_t node = 0; node < mesh.nodes(); ++node)
      y.push_back(peak_at(centre, node_position(mesh, node), dimensions));
    return y;
  });
}

double total_weight(const Grid& grid) {
  const std::vector<double> weights = quadrature_weights(grid, Centering::node);
  return std::reduce(weights.begin(), weights.end());
}

TEST_CASE("Bisection keeps a mesh's volume, and opens no crack") {
  const CellType type = GENERATE(CellType::triangle, CellType::tetrahedron);
  Grid mesh = filled_cube(filling_of(type), 3, [](const Position& p) { return p; });
  const std::size_t nodes = mesh.nodes();
  Random random(1);
  for (int round = 0; round < 6; ++round)
    REQUIRE(bisect_cells(mesh, [&](const Position&, double) { return random.uniform() < 0.2; }));
  CHECK(mesh.nodes() > 2 * nodes);
  CHECK(total_weight(mesh) == Approx(1));
  mesh.cells = boundary(mesh);
  CHECK(total_weight(mesh) == Approx(type == CellType::triangle ? 4 : 6));
}

TEST_CASE("A model's points resolve every run, and its training error is that of the given runs") {
  const CellType type = GENERATE(CellType::line, CellType::triangle);
  const bool has_cells = GENERATE(false, true);
  CAPTURE(type, has_cells);
  Dataset dataset;
  for (const double centre : {0.15, 0.3, 0.45, 0.6, 0.72, 0.85})
    dataset.levels.push_back(run_refined_at(centre, type, has_cells));
  const auto error_of = [&](const std::vector<Trust>& trust) {
    const Model model = train(dataset, {.fast = true, .trust = trust});
    const ErrorMetrics errors = evaluate(model, dataset)[0].overall;
    CHECK(model.info().levels[0].relative_error == Approx(errors.relative).epsilon(1e-3));
    CHECK(errors.of_variation > 0.9 * errors.relative);
    CHECK(errors.of_variation < 2 * errors.relative);
    return errors.relative;
  };
  CHECK(error_of({Trust::axes}) > 0.15);
  CHECK(error_of({}) < 0.05);
}

TEST_CASE("Runs on unlike points keep the finest run's, if those resolve them") {
  Dataset dataset;
  for (const std::uint64_t seed : {1, 2, 3, 4, 5}) {
    Grid line{{200}, random_inputs(200, 1, seed)};
    line.coords[0] = 0, line.coords[1] = 1;
    dataset.levels.push_back(level_from(8, line, {static_cast<double>(seed)}, 1, [&](auto x) {
      std::vector<double> y;
      for (const double z : line.coords) y.push_back(x[0] * z + std::sin(z));
      return y;
    }));
  }
  CHECK(train(dataset, {.fast = true}).info().grid.nodes() == 200);
}

}  // namespace
}  // namespace ifc::testing
