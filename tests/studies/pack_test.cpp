#include "ifc/pack.hpp"

#include <catch2/catch.hpp>
#include <numeric>

#include "formulas.hpp"
#include "ifc/quantities.hpp"
#include "space/boundary.hpp"
#include "space/quadrature.hpp"
#include "space/submesh.hpp"

namespace ifc::testing {
namespace {

/// A box of 4 x 4 x 4 hexahedra, whose length is 1 + `stretch`.
Grid brick_box(double stretch, bool cell_centred) {
  const Grid lattice{{5, 5, 5}};
  Grid grid{{125}, {}, lattice_cells(lattice)};
  for (std::size_t node = 0; node < 125; ++node) {
    const Position position = node_position(lattice, node);
    grid.coords.insert(grid.coords.end(), {position[0] * (1 + stretch), position[1], position[2]});
  }
  if (cell_centred) put_values_at_cells(grid);
  return grid;
}

/// A temperature on a large offset, a vector, and a constant, on a box that the first input
/// stretches.
Dataset box_study(bool cell_centred) {
  Dataset dataset{.channels = {"T", "U_x", "U_y", "U_z", "g"}};
  const std::vector<double> inputs = random_inputs(12, 2, 3);
  for (std::size_t run = 0; run < 12; ++run) {
    const Grid grid = brick_box(inputs[2 * run], cell_centred);
    dataset.levels.push_back(
        level_from(4, grid, {inputs[2 * run], inputs[2 * run + 1]}, 2, [&](auto x) {
          std::vector<double> values;
          for (std::size_t c = 0; c < 5; ++c) {
            for (std::size_t node = 0; node < grid.nodes(); ++node) {
              const auto [u, v, w] = node_position(grid, node);
              const double wave = std::sin(u + x[1] * v + static_cast<double>(c) * w);
              values.push_back(c == 0 ? 1e5 + wave : c == 4 ? 9.81 : wave);
            }
          }
          return values;
        }));
  }
  return dataset;
}

}  // namespace

TEST_CASE("A packed model of any kind is smaller, and about as good") {
  const ModelKind kind =
      GENERATE(ModelKind::gpode, ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi);
  const Study study = heat_study();
  const Model model =
      train(study.train, {.model = kind, .rank = 4, .fast = true, .iterations = 40});
  const std::vector<std::byte> file = pack(model);
  CHECK(file.size() < model.save().size() * 2 / 3);
  const Model packed = Model::load(file);
  const ErrorMetrics whole = evaluate(model, study.test)[0].overall;
  const ErrorMetrics rounded = evaluate(packed, study.test)[0].overall;
  CHECK(rounded.rms < 1.03 * whole.rms);
  CHECK(rounded.coverage > whole.coverage - 0.02);
  const std::vector<double>& x = study.test.levels[0].x;
  for (const double mesh : {8, 15, 20, 40}) {
    CHECK(band_width(packed, x, mesh) == Approx(band_width(model, x, mesh)).epsilon(0.1));
  }
  CHECK(predict(Model::load(packed.save()), x) == predict(packed, x));
}

TEST_CASE("The tolerance bounds the change, and a larger one drops rows of the basis") {
  const Study study = heat_study();
  const Model model = train(study.train);
  const std::vector<double>& x = study.test.levels[0].x;
  const std::vector<double> exact = predict(model, x);
  std::size_t size = SIZE_MAX;
  for (const double tolerance : {0.01, 0.3, 3.0}) {
    const std::vector<std::byte> file = pack(model, {tolerance});
    const std::vector<double> rounded = predict(Model::load(file), x);
    double square = 0;
    for (std::size_t j = 0; j < exact.size(); ++j) square += std::pow(rounded[j] - exact[j], 2);
    CHECK(std::sqrt(square / static_cast<double>(exact.size())) <
          1.2 * tolerance * band_width(model, x, 20));
    CHECK(file.size() < std::exchange(size, file.size()));
  }
}

TEST_CASE("The allowance holds at every input and level") {
  const auto [name, solver, inputs] = GENERATE(table<std::string, Solver, std::size_t>({
      {"six decades",
       [](Inputs x, double mesh) {
         std::vector<double> y = smooth_line(x, mesh);
         for (double& value : y) value *= std::pow(1e6, x[1]);
         return y;
       },
       3},
      {"coarse levels that are known far better", smooth_line, 3},
      {"a sweep through a resonance",
       [](Inputs x, double mesh) {
         return line_of(32, [&](double z) {
           return (1 + 1 / mesh) / std::hypot(0.3 + 0.4 * x[0] - z, 0.05 + 0.2 * x[0]);
         });
       },
       1},
  }));
  const Model model = train(random_study(solver, {{12, 60}, {24, 20}, {48, 6}}, inputs).train);
  const Model packed = Model::load(pack(model));
  const std::vector<double> x = random_inputs(100, inputs, 3);
  for (const double mesh : {12, 17, 24, 48, 200}) {
    CAPTURE(name, mesh);
    Workspace whole(model), small(packed);
    std::vector<double> y(whole.field_size()), band(y), rounded(y), widened(y), shares;
    for (std::size_t run = 0; run < 100; ++run) {
      const auto own = std::span(x).subspan(run * inputs, inputs);
      whole.predict(own, mesh, y, band);
      small.predict(own, mesh, rounded, widened);
      double change = 0, variance = 0, wide = 0;
      for (std::size_t j = 0; j < y.size(); ++j) {
        change += std::pow(rounded[j] - y[j], 2);
        // No less than what a float resolves.
        variance += band[j] * band[j] + std::pow(3e-6 * y[j], 2);
        wide += widened[j] * widened[j] + std::pow(3e-7 * y[j], 2);
      }
      shares.push_back(std::sqrt(change / variance));
      CHECK(change < wide);
    }
    std::sort(shares.begin(), shares.end());
    // A query whose band is narrow may take four times the tolerance.
    CHECK(shares[89] < 0.32);
    CHECK(shares[99] < 0.64);
  }
}

TEST_CASE("After a sweep of one input at a time, packing keeps the accuracy along its lines") {
  std::vector<double> design, between;
  for (std::size_t n = 0; n < 36; ++n) {
    for (std::size_t i = 0; i < 3; ++i) {
      design.push_back(i == n % 3 ? along(n / 3, 12) : 0.5);
      between.push_back(i == n % 3 ? along(n / 3, 12, Centering::cell) : 0.5);
    }
  }
  const Model model = train({{solved(smooth_line, 24, design)}});
  const Dataset truth{{solved(smooth_line, 24, between)}};
  const ErrorMetrics packed = evaluate(Model::load(pack(model)), truth)[0].overall;
  CHECK(packed.relative < 1.5 * evaluate(model, truth)[0].overall.relative + 1e-6);
  CHECK(packed.coverage > 0.85);
}

TEST_CASE("A packed surface gives the solid's number, or refuses") {
  const Grid box = brick_box(0, false);
  // The warmest place is a corner, and the coldest is the centre.
  const Dataset runs{{level_from(4, box, {1, 2, 3, 4}, 1, [&](auto x) {
    std::vector<double> values;
    for (std::size_t node = 0; node < box.nodes(); ++node) {
      const Position p = difference(node_position(box, node), {0.5, 0.5, 0.5});
      values.push_back(x[0] * (1 + inner_product(p, p)));
    }
    return values;
  })}};
  const Model skin = Model::load(pack(train(runs, {.fast = true}), {.surface = true}));
  std::vector<double> values(2);
  Quantities(skin, {"max()", "probe(0, 0.5, 0.5)"}).predict(std::array{2.0}, 4, values);
  CHECK_THAT(values, Catch::Approx(std::vector{3.5, 2.5}).epsilon(1e-3));
  for (const char* text : {"integral()", "mean()", "min()", "max(x=0.5)", "probe(0.5, 0.5, 0.5)"}) {
    CHECK_THROWS_WITH(Quantities(skin, {text}), Catch::Contains("surface"));
  }
}

TEST_CASE("Packing keeps chosen channels on the surface of a solid whose shape changes") {
  const bool cell_centred = GENERATE(false, true);
  const Model model = train(box_study(cell_centred), {.fast = true});
  const Model skin = Model::load(pack(model, {0.01, {"u_magnitude", "g"}, true}));
  CHECK(skin.info().channels == std::vector<std::string>{"U_x", "U_y", "U_z", "g"});
  CHECK(skin.info().derived.at(0).components == Sizes{0, 1, 2});
  const std::vector<double> x{0.5, 0.4};
  Workspace workspace(skin);
  const Grid surface = workspace.mesh(x);
  const std::vector<double> areas = quadrature_weights(surface, Centering::node);
  CHECK(std::reduce(areas.begin(), areas.end()) == Approx(8).epsilon(1e-3));
  REQUIRE(surface.nodes() == (cell_centred ? 96 : 98));

  const std::vector<double> values = predict(skin, x);
  for (std::size_t node = 0; node < surface.nodes(); ++node) {
    const auto [u, v, w] = node_position(surface, node);
    // A face has the value at the centre of its cell.
    CHECK(values[node] == Approx(std::sin(u + x[1] * v + w)).margin(cell_centred ? 0.21 : 0.02));
    CHECK(values[3 * surface.nodes() + node] == Approx(9.81).epsilon(1e-12));
  }
}

}  // namespace ifc::testing
