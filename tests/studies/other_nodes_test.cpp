#include <catch2/catch.hpp>

#include "space/cell_meshes.hpp"
#include "space/submesh.hpp"
#include "study.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

Level ripple_on(const Grid& grid, std::size_t runs) {
  return level_from(8, grid, random_inputs(runs, 1, runs), 1, [&](auto x) {
    std::vector<double> y;
    for (std::size_t node = 0; node < grid.nodes(); ++node) {
      const Position p = node_position(grid, node);
      y.push_back((1 + x[0]) * std::sin(9 * p[0] + 4 * p[1] * p[1]));
    }
    return y;
  });
}

Grid square_of(CellType type, bool keeps_cells, bool at_cells) {
  Grid mesh = filled_cube(filling_of(type), filling_of(type).quadratic() ? 6 : 12, swirled);
  if (at_cells) put_values_at_cells(mesh);
  if (!keeps_cells) mesh.cells = {};
  return mesh;
}

}  // namespace

TEST_CASE("Between the model's nodes, the band includes the error of interpolating") {
  using enum CellType;
  const Grid grid =
      GENERATE(Grid{{9, 9}}, square_of(triangle, false, false), square_of(triangle, true, false),
               square_of(quad, true, false), square_of(quad, true, true),
               square_of(quadratic_triangle, true, false));
  const std::size_t probes = GENERATE(20, 400);
  CAPTURE(grid.nodes(), grid.cells.size(), probes);
  const Model model = train({{ripple_on(grid, 12)}}, {.fast = true});
  const Level truth = ripple_on({{probes}, random_inputs(probes, 2, 8)}, 5);
  const ErrorMetrics errors = evaluate(model, {{truth}})[0].overall;
  CHECK(errors.coverage > 0.8);

  Workspace workspace(model, truth.grid);
  std::vector<double> y(5 * probes), deviation(y.size());
  CHECK(count_allocations([&] { workspace.predict(truth.x, 8, y, deviation); }) == 0);
  double square = 0;
  for (const double value : deviation) square += value * value / static_cast<double>(y.size());
  CHECK(std::sqrt(square) < 5 * errors.rms);
  CHECK(band_width(model, truth.x, 8) < errors.rms / 10);
}

TEST_CASE("Probes outside the domain are counted, with or without cells") {
  Grid mesh = filled_cube(filling_of(CellType::triangle), 24, quarter_pipe);
  if (GENERATE(false, true)) mesh.cells = {};
  const Model model = train({{ripple_on(mesh, 4)}}, {.fast = true});
  const auto outside = [&](const Grid& probes) {
    std::vector<double> y(probes.nodes());
    return Workspace(model, probes).predict(std::array{0.5}, 8, y).points_outside;
  };
  CHECK(outside({{3}, {0.5, 0.5, 1.8, 1.8, 1.5, -0.3}}) == 3);
  CHECK(outside(filled_cube(filling_of(CellType::quad), 37, quarter_pipe)) == 0);
}

TEST_CASE("Values at cells are read exactly at their centres, and linear fields everywhere") {
  const Grid mesh = square_of(GENERATE(CellType::triangle, CellType::quad), true, true);
  const auto plane_on = [](const Grid& grid) {
    return level_from(8, grid, {0, 0.5, 1}, 1, [&](auto x) {
      std::vector<double> y;
      for (std::size_t i = 0; i < grid.coords.size(); i += 2)
        y.push_back(x[0] + grid.coords[i] - 2 * grid.coords[i + 1]);
      return y;
    });
  };
  const Model model = Model::load(train({{plane_on(mesh)}}, {.fast = true}).save());
  CHECK(model.info().grid == mesh);
  for (const Grid& probes : {Grid{{100}, random_inputs(100, 2, 1)},
                             Grid{{2}, {mesh.coords.begin(), mesh.coords.begin() + 4}}}) {
    CHECK(evaluate(model, {{plane_on(probes)}})[0].overall.largest < 1e-4);
  }
}

}  // namespace ifc::testing
