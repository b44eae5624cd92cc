#include <catch2/catch.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "data/runs.hpp"
#include "ifc/dataset.hpp"
#include "ifc/limits.hpp"

namespace ifc {
namespace {

using Catch::Contains;

Level small_level(double label, std::size_t runs, std::size_t nodes) {
  Level level{label, runs, {}, std::vector<float>(runs * nodes), Grid{{nodes}}};
  for (std::size_t i = 0; i < 2 * runs; ++i) level.x.push_back(std::sin(1 + i * i));
  for (std::size_t i = 0; i < runs * nodes; ++i) std::get<1>(level.y)[i] = static_cast<float>(i);
  level.x_source = "x" + std::to_string(nodes) + ".npy";
  level.y_source = "y" + std::to_string(nodes) + ".npy";
  return level;
}

Dataset small_dataset() { return {{small_level(8, 10, 8), small_level(16, 4, 16)}}; }

std::string only_warning(const Dataset& dataset) {
  const auto warnings = check(dataset);
  REQUIRE(warnings.size() == 1);
  return warnings[0];
}

TEST_CASE("a sound dataset passes in silence") { CHECK(check(small_dataset()).empty()); }

TEST_CASE("read_field copies one run, and checks its bounds") {
  const Level level = small_level(8, 3, 2);
  std::vector<double> field(2);
  level.read_field(2, field);
  CHECK(field == std::vector<double>{4, 5});
  CHECK_THROWS_WITH(level.read_field(3, field), Contains("run 3 of 3"));
}

TEST_CASE("runs with NaN or Inf are named, and dropped only when asked") {
  Dataset dataset = small_dataset();
  std::get<1>(dataset.levels[0].y)[2 * 8 + 7] = NAN;
  std::get<1>(dataset.levels[0].y)[6 * 8] = INFINITY;
  dataset.levels[1].x[1] = -HUGE_VAL;
  CHECK_THROWS_WITH(check(dataset),
                    Contains("runs 3, 7 of y8.npy") && Contains("run 1 of x16.npy"));

  const auto messages = drop_nonfinite_runs(dataset);
  REQUIRE(messages.size() == 2);
  CHECK_THAT(messages[0], Contains("runs 3, 7 of y8.npy"));
  CHECK(check(dataset).empty());
  CHECK(dataset.levels[0].runs == 8);
  CHECK(std::get<1>(dataset.levels[0].y)[5 * 8] == 7 * 8);
  CHECK(dataset.levels[0].x[5 * 2] == small_dataset().levels[0].x[7 * 2]);
}

TEST_CASE("dropping removes an emptied level, but never everything") {
  Dataset dataset = small_dataset();
  dataset.levels[1].x.assign(8, NAN);
  CHECK_THAT(drop_nonfinite_runs(dataset).at(0), Contains("whole level"));
  CHECK(dataset.levels.size() == 1);
  dataset.levels[0].x.assign(20, NAN);
  CHECK_THROWS_WITH(drop_nonfinite_runs(dataset), Contains("every run"));
  CHECK(dataset.levels[0].runs == 10);
}

TEST_CASE("inconsistent datasets are refused with the file and the cure") {
  using Damage = void (*)(Dataset&, Level&);
  const auto [damage, expected] = GENERATE(table<Damage, std::string>({
      {[](Dataset& all, Level&) { all.levels.clear(); }, "no runs"},
      {[](Dataset&, Level& fine) { fine.runs = 0; }, "x16.npy has no runs"},
      {[](Dataset&, Level& fine) { fine.label = -1; }, "y16.npy has the mesh -1"},
      {[](Dataset&, Level& fine) { fine.label = NAN; }, "give a finite number"},
      {[](Dataset&, Level& fine) { fine.x.pop_back(); }, "x16.npy has 7 values for 4 runs"},
      {[](Dataset&, Level& fine) { std::get<1>(fine.y).resize(48); },
       "x16.npy has 4 runs but y16.npy has 3; give one row"},
      {[](Dataset&, Level& fine) { fine.runs = 2; }, "x16.npy seem to be in columns: transpose"},
      {[](Dataset&, Level& fine) { fine.grid.shape = {4}; }, "y16.npy seem to be along its last"},
      {[](Dataset&, Level& fine) { fine.x.resize(12); }, "x16.npy has 3 inputs but x8.npy has 2"},
      {[](Dataset&, Level& fine) { fine.grid.shape.assign(2, 4); }, "y16.npy are 2-dimensional"},
      {[](Dataset&, Level& fine) { fine.grid.shape.assign(4, 2); }, "name them in \"channels\""},
      {[](Dataset&, Level& fine) { fine.grid.coords.resize(20); }, "16 nodes but 20 coordinates"},
      {[](Dataset&, Level& fine) { fine.grid.coords.assign(16, 5); }, "coords on every level"},
      {[](Dataset& all, Level&) { all.inputs = {"a"}; }, "names 1 inputs but x8.npy has 2"},
      {[](Dataset& all, Level&) { all.inputs.assign(2, "a"); }, "two inputs are named \"a\""},
      {[](Dataset&, Level& fine) { fine.grid.shape = {limits::kFieldValues + 1}; }, "limit is"},
      {[](Dataset&, Level& fine) { fine = small_level(16, limits::kRuns, 1); }, "100010 runs"},
  }));
  Dataset dataset = small_dataset();
  damage(dataset, dataset.levels[1]);
  CHECK_THROWS_WITH(check(dataset), Contains(expected));
}

TEST_CASE("levels must agree on their extent and their axes") {
  Dataset dataset = small_dataset();
  Grid& coarse = dataset.levels[0].grid;
  Grid& fine = dataset.levels[1].grid;
  fine.extent = {0, 4};
  fine.axis_units = {"m"};
  CHECK_THROWS_WITH(check(dataset), Contains("y16.npy spans [0, 4] but y8.npy spans [0, 1]"));
  coarse.extent = {0, 8};
  CHECK_THROWS_WITH(check(dataset), Contains("same extent"));
  coarse.extent = {0, 4.0001};
  CHECK_NOTHROW(check(dataset));
  coarse = {{8}, {0, 0.5, 1, 2, 2.5, 3, 3.5, 4}};
  CHECK_NOTHROW(check(dataset));
  coarse.coords.back() = 5;
  CHECK_THROWS_WITH(check(dataset), Contains("y8.npy spans [0, 5] but y16.npy spans [0, 4]"));
  coarse.axis_units = {"mm"};
  CHECK_THROWS_WITH(check(dataset), Contains(R"(axis 1 is "m" in y16.npy but "mm" in y8.npy)"));
}

TEST_CASE("a repeated run is named only when its output differs") {
  Dataset dataset = small_dataset();
  Level& level = dataset.levels[0];
  level.x[2 * 8] = level.x[2] + GENERATE(0.0, 1e-12);
  level.x[2 * 8 + 1] = level.x[3];
  CHECK_THAT(only_warning(dataset), Contains("rows 2 and 9 of x8.npy") && Contains("noise"));
  auto& y = std::get<1>(level.y);
  std::copy_n(&y[8], 8, &y[8 * 8]);
  CHECK(check(dataset).empty());
}

TEST_CASE("weak designs get a warning") {
  CHECK_THAT(only_warning({{small_level(16, 2, 16), small_level(8, 10, 8)}}),
             Contains("only 2 runs are at the finest mesh, 16"));
  CHECK_THAT(only_warning({{small_level(8, 10, 8)}}), Contains("ordinary surrogate"));
  CHECK_THAT(only_warning({{small_level(0.1, 10, 8), small_level(0.05, 4, 16)}}),
             Contains("\"spacing\" shrinks"));
}

TEST_CASE("thousands of runs may each have a mesh size of their own") {
  Dataset dataset{{}, FidelityKind::spacing};
  for (int i = 0; i < 5000; ++i) dataset.levels.push_back(small_level(1 + i * 1e-3, 1, 4));
  CHECK(check(dataset).empty());
  const auto finest = finest_runs(dataset);
  CHECK(finest.size() == 1000);
  CHECK(finest.back().level == 0);
}

TEST_CASE("inputs that were rounded to six digits count as one design point") {
  Dataset dataset = small_dataset();
  for (double& x : dataset.levels[1].x) x = std::round(x * 1e6) / 1e6;
  const auto points = design_points(dataset, 1e-9, 1e-5);
  CHECK(points[1] == std::vector(points[0].begin(), points[0].begin() + 4));
  CHECK(design_points(dataset, 1e-9, 0)[1][0] != design_points(dataset, 1e-9, 0)[0][0]);
}

}  // namespace
}  // namespace ifc
