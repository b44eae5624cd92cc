#include <catch2/catch.hpp>
#include <cmath>
#include <limits>
#include <set>

#include "ifc/error.hpp"
#include "ifc/simulators.hpp"
#include "simulators/fields.hpp"

TEST_CASE("the simulators match an independent NumPy and SciPy implementation") {
  struct Reference {
    const char* task;
    std::size_t mesh;
    double norm;
    double checksum;  // The sum of field[i] sin(i^2).
  };
  const std::vector<Reference> references{
      {"heat", 16, 8.6776537833308, -0.642892475409147},
      {"heat", 33, 18.1412114002136, 2.88011628960671},
      {"poisson", 16, 8.20242298859283, -0.309078753792549},
      {"poisson", 33, 16.9535412641489, -0.540927429424069},
      {"poisson-paper", 16, 0.0994569489877006, -0.0453187090260479},
      {"poisson-paper", 33, 0.0192927633865416, -0.00493798126379107},
      {"burgers", 16, 5.65150686781671, 0.422065784364889},
      {"burgers", 33, 11.8236652147211, -2.09839120011691},
  };
  const std::vector<double> shares{0.3, 0.8, 0.55, 0.1, 0.7};
  for (const Reference& reference : references) {
    CAPTURE(reference.task, reference.mesh);
    const ifc::Task& task = ifc::find_task(reference.task);
    std::vector<double> x;
    for (const ifc::TaskInput& input : task.inputs) {
      x.push_back(input.low + shares[x.size()] * (input.high - input.low));
    }
    const std::vector<double> field = solve_once(task.name, x, reference.mesh);
    double squares = 0;
    double checksum = 0;
    for (std::size_t i = 0; i < field.size(); ++i) {
      squares += field[i] * field[i];
      checksum += field[i] * std::sin(static_cast<double>(i * i));
    }
    const double tolerance = (task.name == "burgers" ? 1e-6 : 1e-11) * reference.norm;
    CHECK(std::abs(std::sqrt(squares) - reference.norm) < tolerance);
    CHECK(std::abs(checksum - reference.checksum) < tolerance);
  }
}

TEST_CASE("every task solves the ends of its ranges on its smallest mesh") {
  for (const ifc::Task& task : ifc::tasks()) {
    CAPTURE(task.name);
    std::vector<double> x;
    for (const ifc::TaskInput& input : task.inputs) x.push_back(input.low);
    for (const ifc::TaskInput& input : task.inputs) x.push_back(input.high);
    for (const std::size_t mesh : {task.smallest_mesh, task.smallest_mesh + 1}) {
      const ifc::Level level = ifc::simulate(task, x, mesh);
      CHECK(level.runs == 2);
      CHECK(level.grid.shape == std::vector{mesh, mesh});
      CHECK(std::get<0>(level.y).size() == 2 * task.channel_count() * mesh * mesh);
    }
  }
}

TEST_CASE("what cannot be solved is refused with its cause") {
  using Catch::Contains;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_THROWS_WITH(ifc::find_task("hat"), Contains("heat, poisson"));
  CHECK_THROWS_WITH(solve_once("heat", {0, 0, 0.1}, 2), Contains("from 3 to"));
  CHECK_THROWS_WITH(solve_once("heat", {0, 0, 0.1}, 1'000'000), Contains("from 3 to"));
  CHECK_THROWS_WITH(solve_once("heat", {0, 0}, 8), Contains("takes 3 inputs"));
  CHECK_THROWS_WITH(solve_once("heat", {0, nan, 0.1}, 8), Contains("flux_right is nan"));
  CHECK_THROWS_WITH(solve_once("heat", {0, 0, 0.1, 0, 0, -1}, 8),
                    Contains("run 2: the diffusivity"));
  CHECK_THROWS_WITH(solve_once("heat", {1e308, 0, 10}, 8), Contains("overflows"));
  CHECK_THROWS_WITH(solve_once("heat", std::vector<double>(3000), 4096), Contains("GB"));
  CHECK_THROWS_WITH(solve_once("burgers", {-1}, 16), Contains("Reynolds"));
  CHECK_THROWS_WITH(solve_once("burgers", {100}, 12), Contains("blows up"));
  CHECK_THROWS_WITH(solve_once("topopt", {1.5, 0.5}, 20), Contains("off the bracket"));
  CHECK_THROWS_WITH(solve_once("navier-stokes", {-1, 0, 0, 0, 0}, 8), Contains("Reynolds"));
  CHECK_THROWS_WITH(solve_once("navier-stokes", {0.5, 500, 0, 0, 0}, 16), Contains("slower walls"));
}

TEST_CASE("a Latin hypercube has one run in every stratum of every input") {
  const ifc::Task& task = ifc::find_task("heat");
  const std::vector<double> x = ifc::latin_hypercube(task, 50, 7);
  for (std::size_t j = 0; j < 3; ++j) {
    const ifc::TaskInput& input = task.inputs[j];
    std::set<double> strata;
    for (std::size_t run = 0; run < 50; ++run) {
      strata.insert(std::floor(50 * (x[run * 3 + j] - input.low) / (input.high - input.low)));
    }
    CHECK(strata.size() == 50);
    CHECK(*strata.begin() == 0);
    CHECK(*strata.rbegin() == 49);
  }
  CHECK(x == ifc::latin_hypercube(task, 50, 7));
  CHECK(x != ifc::latin_hypercube(task, 50, 8));
}

TEST_CASE("a training set is nested, and a test set shares none of its inputs") {
  const ifc::Task& task = ifc::find_task("heat");
  const std::vector<std::size_t> meshes{8, 16};
  const ifc::Dataset train = ifc::training_set(task, meshes, std::vector<std::size_t>{6, 2}, 1);
  const ifc::Dataset test = ifc::test_set(task, meshes, 6, 1);
  const std::vector<double>& coarse = train.levels[0].x;
  CHECK(train.levels[1].x == std::vector(coarse.begin(), coarse.begin() + 6));
  CHECK(train.inputs.back() == "diffusivity");
  CHECK(test.levels[0].x == test.levels[1].x);
  for (const double value : test.levels[0].x) {
    CHECK(std::count(coarse.begin(), coarse.end(), value) == 0);
  }
  CHECK_THROWS_AS(ifc::training_set(task, meshes, std::vector<std::size_t>{6}, 1), ifc::Error);
  CHECK_THROWS_AS(ifc::training_set(task, meshes, std::vector<std::size_t>{6, 0}, 1), ifc::Error);
}

TEST_CASE("a study with an impossible mesh is refused before any run is solved") {
  struct Counter : ifc::Executor {
    std::size_t batches = 0;
    void run(std::size_t, Task, const void*) override { ++batches; }
  } counter;
  const ifc::Task& task = ifc::find_task("topopt");
  const std::vector<std::size_t> meshes{50, 5000};
  CHECK_THROWS_AS(ifc::training_set(task, meshes, std::vector<std::size_t>{4, 2}, 0, &counter),
                  ifc::Error);
  CHECK_THROWS_AS(ifc::test_set(task, meshes, 4, 0, &counter), ifc::Error);
  CHECK(counter.batches == 0);
}
