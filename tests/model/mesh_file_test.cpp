#include "model/model_parts.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "ifc/model.hpp"
#include "ifc/train.hpp"
#include "model/model_parts.hpp"

namespace ifc {
namespace {

Grid named_plate() {
  return {.shape = {5},
          .coords = {0, 0, 4, 0, 4, 1, 0, 1, 6, 0},
          .cells = {{CellType::quad, CellType::triangle}, {0, 1, 2, 3, 1, 4, 2}, {4, 7}},
          .axis_names = {"r", "\"z\""},
          .axis_units = {"", "µm"}};
}

Grid through_file(const Grid& grid) {
  const std::size_t nodes = grid.nodes();
  ModelParts parts{
      {.inputs = {{"x"}}, .levels = {{8}}, .grid = grid},
      {{}, {0}, {1}, {1, {1, 2}}},
      {{{{1, 1}, {{nullptr, SpacingTable::constant(0)}}},
        {{{0}, {1}, std::vector<double>(nodes), std::vector<float>(nodes)}, {{1, nodes}}}}}};
  return Model::load(Model(std::make_shared<ModelParts>(parts)).save()).info().grid;
}

TEST_CASE("a mesh comes back from the file as it was") {
  const Grid grid =
      GENERATE(Grid{}, Grid{{3, 4}}, Grid{{2}, {0.1, 0.7}}, named_plate(),
               Grid{.shape = {3, 4}, .extent = {0.1, 0.3, -2, 5}, .axis_units = {"m", "s"}});
  CHECK(through_file(grid) == grid);
}

TEST_CASE("a damaged mesh is refused") {
  Grid grid = named_plate();
  SECTION("node number") { grid.cells.nodes[2] = 5; }
  SECTION("type") { grid.cells.types[1] = CellType{99}; }
  SECTION("end") { grid.cells.ends[0] = 4'000'000'000; }
  SECTION("position") { grid.coords[3] = NAN; }
  SECTION("names") { grid.axis_names.pop_back(); }
  SECTION("cells alone") { grid = {.shape = grid.shape, .cells = grid.cells}; }
  SECTION("extent") { grid = {.shape = {3}, .extent = {1, 0}}; }
  CHECK_THROWS_WITH(through_file(grid), Catch::Contains("model file is damaged"));
}

TEST_CASE("a saved model keeps its mesh, and answers in its units") {
  const Grid grid = GENERATE(named_plate(), Grid{.shape = {2, 2}, .extent = {0, 4, 0, 1}});
  const std::vector<double> along =
      grid.unstructured() ? std::vector<double>{0, 4, 4, 0, 6} : std::vector<double>{0, 0, 4, 4};
  const std::vector<double> x{1, 2, 3, 4, 5, 6};
  std::vector<double> y;
  for (const double slope : x) {
    for (const double position : along) y.push_back(slope * position);
  }
  const Model model = Model::load(train({{{8, x.size(), x, y, grid}}}, {}).save());
  CHECK(model.info().grid == grid);

  std::vector<double> probe(1);
  Workspace(model, Grid{{1}, {3, 0.5}}).predict(std::vector{2.0}, 8, std::span(probe));
  CHECK(probe[0] == Approx(6).epsilon(0.01));
}

}  // namespace
}  // namespace ifc
