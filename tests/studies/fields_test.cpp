// Outputs as users bring them.

#include <catch2/catch.hpp>

#include "studies/study.hpp"

namespace ifc::testing {
namespace {

/// Meshes 4, 8 and 16 with 16, 10 and 5 runs of two inputs, and 30 test runs.
Study formula_study(const std::function<Level(double, const std::vector<double>&)>& level) {
  return {{{level(4, random_inputs(16, 2, 1)), level(8, random_inputs(10, 2, 1)),
            level(16, random_inputs(5, 2, 1))}},
          {{level(16, random_inputs(30, 2, 2))}}};
}

TEST_CASE("a mesh and a shape that training never saw come in physical units") {
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const auto level = [&](double mesh, const std::vector<double>& x, std::size_t nodes) {
    Level result = profile_level(mesh, x, nodes, centering);
    for (double& y : fields_of(result)) y = 300 + 50 * y;
    return result;
  };
  Study study = formula_study([&](double mesh, auto& x) { return level(mesh, x, mesh + 2); });
  study.test.levels = {level(11, random_inputs(30, 2, 2), 37)};
  study.train.centering = study.test.centering = centering;
  // Meshes 8 and 16 are 1.1 and 0.7 from mesh 11.
  CHECK(test_error(study).rms < 0.15);
}

TEST_CASE("one input and one output work at rank 1 and at a rank above the runs") {
  const auto level = [](double mesh, const std::vector<double>& x) {
    return level_from(mesh, Grid{}, x, 1, [&](std::span<const double> input) {
      return std::vector{std::exp(input[0]) + input[0] / mesh};
    });
  };
  const std::size_t rank = GENERATE(1, 40);
  const Model model =
      train({{level(4, {0, 0.15, 0.3, 0.5, 0.7, 0.85, 1}), level(8, {0, 0.5, 1})}}, {.rank = rank});
  const std::vector<double> y = predict(model, std::vector{0.62});
  REQUIRE(y.size() == 1);
  CHECK(y[0] == Approx(std::exp(0.62) + 0.62 / 8).margin(0.01));
}

TEST_CASE("pressure near 1e5 and velocity near 1 are each scaled and scored") {
  const auto study_with = [](double offset, double gain) {
    Study study = formula_study([&](double mesh, auto& x) {
      return level_from(mesh, Grid{{9}}, x, 2, [&](std::span<const double> inputs) {
        std::vector<double> values(18);
        for (int i = 0; i < 9; ++i) {
          values[i] = offset + gain * profile(inputs, i / 8.0, 1 / mesh);
          values[9 + i] = profile(std::vector{inputs[1], inputs[0]}, 1 - i / 8.0, 1 / mesh);
        }
        return values;
      });
    });
    study.train.channels = study.test.channels = {"p", "u"};
    return evaluate(train(study.train), study.test)[0].channels;
  };
  const auto alike = study_with(0, 1);
  const auto unlike = study_with(1e5, 3e3);
  REQUIRE(unlike.size() == 2);
  CHECK(unlike[0].rms < 1.5 * 3e3 * alike[0].rms);
  CHECK(unlike[1].rms < 1.5 * alike[1].rms);
  CHECK(unlike[1].relative < 0.005);
}

TEST_CASE("nodes that a boundary condition fixes stay fixed") {
  const Study study = formula_study([](double mesh, auto& x) {
    Level level = profile_level(mesh, x, 9);
    for (std::size_t run = 0; run < level.runs; ++run) fields_of(level)[9 * run] = 273.15;
    return level;
  });
  CHECK(predict(train(study.train), std::vector{0.3, 0.9}, 40)[0] == Approx(273.15).epsilon(1e-9));
}

TEST_CASE("a wholly constant field is predicted by every model") {
  const auto kind =
      GENERATE(ModelKind::gpode, ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi);
  const double value = GENERATE(0.0, 0.1);
  const Study study = formula_study([&](double mesh, auto& x) {
    const auto nodes = static_cast<std::size_t>(mesh);
    return level_from(mesh, Grid{{nodes}}, x, 2, [&](auto) { return std::vector(nodes, value); });
  });
  CAPTURE(name(kind), value);
  const Model model = Model::load(train(study.train, {.model = kind, .iterations = 20}).save());
  CHECK(evaluate(model, study.test)[0].overall.rms < 1e-12);
  CHECK(band_width(model, {0.5, 0.5}, 16) < 1e-9);
}

TEST_CASE("levels may have grids of different proportions, in three dimensions") {
  const Study study = formula_study([](double mesh, auto& x) {
    const auto n = static_cast<std::size_t>(mesh);
    const Grid grid{{n / 4 + 1, 12 - n / 2, n + 3}};
    return level_from(mesh, grid, x, 2, [&](std::span<const double> inputs) {
      std::vector<double> values;
      const auto at = [&](int axis, std::size_t i) { return along(i, grid.shape[axis]); };
      for (std::size_t i = 0; i < grid.shape[0]; ++i) {
        for (std::size_t j = 0; j < grid.shape[1]; ++j) {
          for (std::size_t k = 0; k < grid.shape[2]; ++k) {
            values.push_back((1 + at(0, i)) * profile(inputs, at(2, k), 1 / mesh) - at(1, j));
          }
        }
      }
      return values;
    });
  });
  CHECK(test_error(study).relative < 0.005);
}

TEST_CASE("20 runs of 250,000 nodes need memory in proportion") {
  const Study study{{{profile_level(8, random_inputs(15, 2, 1), 250'000),
                      profile_level(16, random_inputs(5, 2, 1), 250'000)}},
                    {{profile_level(16, random_inputs(3, 2, 2), 250'000)}}};
  CHECK(estimate_training_memory(study.train) < 200e6);
  CHECK(test_error(study).relative < 0.01);
}

}  // namespace
}  // namespace ifc::testing
