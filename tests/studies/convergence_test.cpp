// How fields are followed between the meshes and beyond them, and what the labels and grids mean.

#include <catch2/catch.hpp>

#include "studies/formulas.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

TEST_CASE("a large error that converges has its limit, whatever constant is added") {
  const double size = GENERATE(16, 200);
  const double offset = GENERATE(0, -2, 1e4);
  CAPTURE(size, offset);
  const Solver solver = [&](Inputs x, double mesh) {
    return std::vector{offset + swell(x, 0.4) * (1 + size / mesh)};
  };
  const Model model = train(random_study(solver, {{8, 60}, {16, 20}, {32, 6}}).train);
  CHECK(model.info().order.value_or(0) == Approx(1).margin(0.01));
  const std::vector<double> x{0.3, 0.6, 0.5};
  CHECK(predict(model, x, INFINITY)[0] - offset == Approx(swell(x, 0.4)).epsilon(0.002));
}

TEST_CASE("a mesh may be a total count of cells") {
  const Solver solver = [](Inputs x, double cells) {
    return line_of(
        20, [&](double z) { return swell(x, z) + std::cos(2 * z + x[1]) / std::cbrt(cells); });
  };
  const Model model = train(random_study(solver, {{1e3, 80}, {9e3, 25}, {7e4, 8}}).train);
  CHECK(error_at(model, solver, 1e12).relative < 5e-4);
}

TEST_CASE("a field that grows without bound is followed, and has no limit") {
  const Solver solver = [](Inputs x, double mesh) {
    return std::vector{swell(x, 0.4) * mesh * mesh};
  };
  const Plan plan =
      GENERATE(Plan{{8, 50}, {16, 20}, {32, 8}}, Plan{{4, 50}, {8, 30}, {16, 20}, {32, 8}});
  const Model model = train(random_study(solver, plan).train);
  CHECK(error_at(model, solver, 64).relative < 0.002);
  CHECK_THROWS_WITH(predict(model, std::vector{0.3, 0.6, 0.5}, INFINITY),
                    Catch::Contains("no converged limit"));
}

TEST_CASE("an element size that is called a mesh is refused by name") {
  const Solver scalar = [](Inputs x, double size) {
    return std::vector{swell(x, 0.4) + size * size};
  };
  const Solver line = [](Inputs x, double size) { return smooth_line(x, 96 / size); };
  CHECK_THROWS_WITH(train(random_study(scalar, {{0.2, 30}, {0.1, 10}, {0.05, 5}}).train),
                    Catch::Contains("\"spacing\""));
  CHECK_THROWS_WITH(train(random_study(line, {{8, 30}, {4, 10}, {2, 5}}).train),
                    Catch::Contains("\"spacing\""));
  // A refinement factor has its cheap runs at the small end.
  CHECK_NOTHROW(train(random_study(scalar, {{0.5, 30}, {1, 10}, {2, 5}}).train, {.fast = true}));
}

TEST_CASE("cell centres that are not declared are read as such, unless nodes are declared") {
  const Solver solver = [](Inputs x, double mesh) {
    return line_of(
        static_cast<std::size_t>(mesh),
        [&](double z) { return swell(x, z) + std::cos(3 * z) / (mesh * mesh); }, Centering::cell);
  };
  Study study = random_study(solver);
  const Model model = train(study.train, {.fast = true});
  CHECK(model.info().centering == Centering::cell);
  CHECK(error_at(model, solver, 96).relative < 5e-4);
  study.train.states_centering = true;
  CHECK(train(study.train, {.fast = true}).info().centering == Centering::node);
}

TEST_CASE("a first-order scheme on nodes is not taken for cell centres") {
  const Sizes meshes = GENERATE(Sizes{8, 16}, Sizes{16, 32, 64});
  const Sizes runs = meshes.size() == 2 ? Sizes{30, 8} : Sizes{30, 12, 5};
  CHECK(train(heat_study(meshes, runs).train, {.fast = true}).info().centering == Centering::node);
}

TEST_CASE("periodic grids without their last value are refused by name") {
  const Solver solver = [](Inputs x, double mesh) {
    std::vector<double> y = line_of(static_cast<std::size_t>(mesh) + 1, [&](double z) {
      return (1 + x[1]) * std::sin(2 * std::numbers::pi * z + x[0]) + x[2] / (mesh * mesh);
    });
    y.pop_back();
    return y;
  };
  CHECK_THROWS_WITH(train(random_study(solver).train),
                    Catch::Contains("periodic") && Catch::Contains("centering"));
}

TEST_CASE("between meshes, ripples at a wall are matched by their index") {
  const Task& burgers = find_task("burgers");
  const Dataset dataset = training_set(burgers, burgers.meshes, Sizes{40, 20, 12, 6}, 3);
  const Dataset truth = test_set(burgers, Sizes{28, 48}, 24, 4);
  const Model model = Model::load(train(dataset).save());
  const auto matched = evaluate(model, truth);
  const auto by_position =
      evaluate(train(dataset, {.ingredients = {.matched_walls = false}}), truth);
  for (std::size_t k = 0; k < 2; ++k) {
    CHECK(matched[k].overall.rms < by_position[k].overall.rms / 1.5);
    CHECK(matched[k].overall.coverage > 0.9);
  }
  const std::vector<double> x{0.7};
  CHECK_THAT(predict(model, x, 32 + 1e-6), Catch::Approx(predict(model, x, 32)).margin(1e-5));
  Workspace workspace(model, truth.levels[1].grid);
  std::vector<float> y(workspace.field_size());
  CHECK(count_allocations([&] { workspace.predict(x, 48, y); }) == 0);
}

}  // namespace
}  // namespace ifc::testing
