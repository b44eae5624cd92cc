#include <catch2/catch.hpp>

#include "space/cell_meshes.hpp"
#include "studies/formulas.hpp"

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
                    Contains("transposed") && Contains("--trust axes"));
  CHECK_NOTHROW(Trainer(tilted_levels(aspect, 1), {.trust = {Trust::axes}}));
}

TEST_CASE("A symmetric field is not taken for transposed, however it is refined") {
  const auto shapes =
      GENERATE(std::array{Sizes{17, 9}, Sizes{24, 49}}, std::array{Sizes{12, 8}, Sizes{16, 23}});
  const double skew = GENERATE(0.0, 0.02);
  Dataset dataset;
  for (const Sizes& shape : shapes) {
    const Grid grid{shape};
    const auto mesh = static_cast<double>(shape[1]);
    dataset.levels.push_back(
        level_from(mesh, grid, random_inputs(shape == shapes[0] ? 20 : 5, 2, 1), 2, [&](auto x) {
          std::vector<double> y;
          for (std::size_t node = 0; node < grid.nodes(); ++node) {
            const auto [a, b, c] = node_position(grid, node);
            y.push_back((1 + x[0]) * std::sin(3 * a) * std::sin(3 * b) *
                        (1 + x[1] * a * b + skew * (mesh < 10 ? a : b)));
          }
          return y;
        }));
  }
  CHECK_NOTHROW(Trainer(dataset));
}

TEST_CASE("A residual may fall by round factors, and a side force may be noise") {
  const double fall = GENERATE(10.0, 100.0, 1000.0);
  const Plan plan = GENERATE(Plan{{8, 30}, {16, 6}}, Plan{{8, 30}, {16, 12}, {32, 5}});
  const bool is_noise = GENERATE(false, true);
  Random random(3);
  Study study = random_study(
      [&](Inputs x, double mesh) {
        return std::vector{(1 + x[0]) * (1 + 1 / mesh), (is_noise ? random.normal() : 1 + x[1]) *
                                                            std::pow(fall, -std::log2(mesh))};
      },
      plan, 3, 2);
  study.train.channels = study.test.channels = {"drag", "imbalance"};
  const Model model = train(study.train, {.fast = true});
  CHECK(model.info().outliers.empty());
  CHECK(evaluate(model, study.test)[0].channels[0].relative < 0.005);
}

TEST_CASE("Fine runs may lie a round factor beyond the coarse ones") {
  const double factor = GENERATE(10.0, 1000.0);
  const Solver solver =
      GENERATE(Solver([](Inputs x, double) { return std::vector{std::log(x[0])}; }),
               Solver([](Inputs x, double) { return std::vector{1 + 100 / x[0]}; }));
  const std::vector<double> coarse{100, 200, 300, 400, 600, 800, 1000};
  std::vector<double> fine{200, 400, 600, 1000};
  for (double& speed : fine) speed *= factor;
  CHECK_NOTHROW(Trainer(Dataset{{solved(solver, 8, coarse, 1), solved(solver, 32, fine, 1)}}));
}

TEST_CASE("Other units are found where the levels share no inputs") {
  Dataset dataset{{solved(smooth_line, 12, random_inputs(40, 3, 1)),
                   solved(smooth_line, 24, random_inputs(6, 3, 2))}};
  CHECK_NOTHROW(Trainer(dataset));
  SECTION("outputs") {
    for (double& value : fields_of(dataset.levels[1])) value *= 1000;
  }
  SECTION("an input") {
    for (std::size_t i = 2; i < 18; i += 3) dataset.levels[1].x[i] *= 57.296;
  }
  CHECK_THROWS_WITH(Trainer(dataset), Contains("same units") && Contains("--trust units"));
  dataset.trust = {Trust::units};
  CHECK_NOTHROW(Trainer(dataset));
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

TEST_CASE("Meshes that lie far apart are refused, unless the axes are trusted") {
  Dataset dataset{{history(0.1, 6, 1.0), history(0.1, 6, 1.1), history(0.05, 4, 1.0)}};
  for (const std::size_t level : {0, 1}) {
    for (double& time : dataset.levels[level].grid.coords) time *= 1000;
  }
  CHECK_THROWS_WITH(Trainer(dataset), Contains("same units") && Contains("--trust axes"));
  CHECK_NOTHROW(train(dataset, {.fast = true, .trust = {Trust::axes}}));
}

TEST_CASE("Histories are aligned in time, and one may end early if its axis is called t") {
  Dataset dataset;
  for (const double rate : {1.0, 1.1, 1.2, 1.3}) dataset.levels.push_back(history(0.1, 6, rate));
  for (const double rate : {1.0, 1.15, 1.3}) dataset.levels.push_back(history(0.05, 4, rate));
  CHECK(predict(train(dataset, {.fast = true}), std::array{1.2}).back() ==
        Approx(std::sin(4.8)).margin(0.01));
  dataset.levels[1] = history(0.1, 3, 1.1);
  CHECK_THROWS_WITH(Trainer(dataset), Contains("[0, 3]") && Contains("call the axis \"t\""));
  for (Level& level : dataset.levels) level.grid.axis_names = {"t"};
  CHECK(predict(train(dataset, {.fast = true}), std::array{1.2})[70] ==
        Approx(std::sin(4.2)).margin(0.03));
}

}  // namespace ifc::testing
