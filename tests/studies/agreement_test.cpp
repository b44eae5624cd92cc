#include <catch2/catch.hpp>

#include "space/cell_meshes.hpp"
#include "study.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

Dataset tilted_levels(std::size_t aspect, std::size_t transposed = 9) {
  Dataset dataset{.inputs = {"load", "width"}};
  const std::vector<double> x = random_inputs(12, 2, 4);
  for (const std::size_t n : {6, 11, 21}) {
    const bool swaps = dataset.levels.size() == transposed;
    const Grid grid{swaps ? Sizes{n, aspect * n} : Sizes{aspect * n, n}};
    const std::vector<double> own(x.begin(), x.begin() + (n == 6 ? 24 : n == 11 ? 12 : 6));
    dataset.levels.push_back(level_from(static_cast<double>(n), grid, own, 2, [&](auto inputs) {
      std::vector<double> y;
      for (std::size_t node = 0; node < grid.nodes(); ++node) {
        const Position p = node_position(grid, node);
        y.push_back(profile(inputs, p[swaps ? 1 : 0], 1.0 / static_cast<double>(n)) +
                    0.2 * p[swaps ? 0 : 1]);
      }
      return y;
    }));
  }
  return dataset;
}

/// A history with that step, up to that time.
Level history(double step, double end, double input) {
  Level level{1 / step, 1, {input}, {}, {}};
  for (int i = 0; i * step < end + step / 2; ++i) {
    level.grid.coords.push_back(i * step);
    fields_of(level).push_back(std::sin(input * i * step));
  }
  level.grid.shape = {level.grid.coords.size()};
  return level;
}

}  // namespace

TEST_CASE("A level that is transposed against the others is refused by name") {
  const std::size_t aspect = GENERATE(1, 2);
  CHECK_NOTHROW(Trainer(tilted_levels(aspect)));
  CHECK_THROWS_WITH(Trainer(tilted_levels(aspect, GENERATE(0, 1, 2))),
                    Contains("transposed") && Contains("level"));
}

TEST_CASE("A level in other units is refused by name") {
  Dataset dataset = tilted_levels(1);
  Level& level = dataset.levels[GENERATE(0, 1, 2)];
  SECTION("outputs") {
    const auto [factor, offset] =
        GENERATE(table<double, double>({{1e6, 0}, {1e-3, 0}, {25.4, 0}, {1, 273.15}}));
    for (double& value : fields_of(level)) value = factor * value + offset;
    CHECK_THROWS_WITH(Trainer(dataset), Contains("the output at mesh") && Contains("same units"));
  }
  SECTION("an input") {
    const double factor = GENERATE(1e3, 1e-3);
    for (std::size_t i = 1; i < level.x.size(); i += 2) level.x[i] *= factor;
    CHECK_THROWS_WITH(Trainer(dataset), Contains("\"width\"") && Contains("same units"));
  }
}

TEST_CASE("A mesh with swapped or scaled coords is refused") {
  const Bending other = GENERATE(Bending([](const Position& p) {
                                   return Position{p[1], 2 * p[0] - 0.5};
                                 }),
                                 Bending([](const Position& p) {
                                   return Position{2.54 * (2 * p[0] - 0.5), 2.54 * p[1]};
                                 }));
  Dataset dataset;
  for (const Bending& warp : {other, Bending([](const Position& p) {
                                return Position{2 * p[0] - 0.5, p[1]};
                              })}) {
    const Grid mesh = filled_cube(filling_of(CellType::quad), 8 + 8 * dataset.levels.size(), warp);
    dataset.levels.push_back(level_from(static_cast<double>(mesh.nodes()), mesh,
                                        random_inputs(4, 1, 1), 1,
                                        [&](auto x) { return std::vector(mesh.nodes(), x[0]); }));
  }
  CHECK_THROWS_WITH(Trainer(dataset), Contains("the domain differs between the levels"));
}

TEST_CASE("Histories are aligned in time, and refused where one ends early") {
  Dataset dataset;
  for (const double rate : {1.0, 1.1, 1.2, 1.3}) dataset.levels.push_back(history(0.1, 6, rate));
  for (const double rate : {1.0, 1.15, 1.3}) dataset.levels.push_back(history(0.05, 4, rate));
  CHECK(predict(train(dataset, {.fast = true}), std::array{1.2}).back() ==
        Approx(std::sin(4.8)).margin(0.01));
  dataset.levels[1] = history(0.1, 3, 1.1);
  CHECK_THROWS_WITH(Trainer(dataset),
                    Contains("[0, 3]") && Contains("Cut histories to the same length"));
}

}  // namespace ifc::testing
