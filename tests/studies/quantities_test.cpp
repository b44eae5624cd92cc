#include "ifc/quantities.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <numeric>

#include "formulas.hpp"
#include "ifc/pack.hpp"
#include "space/cell_meshes.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

using Reals = std::vector<double>;

const Model& line_model() {
  static const Model model = train(random_study(smooth_line).train, {.fast = true});
  return model;
}

double line_mean(std::span<const double> values) {
  return (std::reduce(values.begin(), values.end()) - (values.front() + values.back()) / 2) /
         static_cast<double>(values.size() - 1);
}

/// Its size spans decades, so it is fitted as a size and a shape.
Reals growing_vector(Inputs x, double mesh) {
  Reals y = smooth_line(x, mesh);
  const Reals other = line_of(y.size(), [&](double z) { return std::cos(z * x[1]) + x[2]; });
  y.insert(y.end(), other.begin(), other.end());
  for (double& value : y) value *= std::exp(5 * x[0]);
  return y;
}

/// Compares `slopes`, (inputs, values), with central differences of `function`.
void check_slopes(const Reals& x, const Reals& slopes,
                  const std::function<void(const Reals&, Reals&)>& function) {
  constexpr double kStep = 2e-3;
  const std::size_t size = slopes.size() / x.size();
  double miss = 0;
  double square = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::array<Reals, 2> ends{Reals(size), Reals(size)};
    for (const int side : {0, 1}) {
      Reals moved = x;
      moved[i] += side == 0 ? -kStep : kStep;
      function(moved, ends[side]);
    }
    for (std::size_t j = 0; j < size; ++j) {
      miss += std::pow((ends[1][j] - ends[0][j]) / (2 * kStep) - slopes[i * size + j], 2);
      square += std::pow(slopes[i * size + j], 2);
    }
  }
  CHECK(std::sqrt(miss / square) < 1e-3);
}

}  // namespace

TEST_CASE("Quantities are those of the predicted field, at any mesh") {
  const double mesh = GENERATE(12.0, 30.0, 48.0, 200.0);
  const Reals x{0.3, 0.6, 0.2};
  Reals field(48);
  Workspace(line_model(), 1).predict(x, mesh, field);
  Reals fine(4701);
  Workspace(line_model(), Grid{{fine.size()}}).predict(x, mesh, fine);
  Reals values(6);
  Quantities(line_model(), {"mean()", "max()", "min(x=0..0.5)", "probe(1)",
                            "integral(x=0..0.3) + integral(x=0.3..1)", "2*probe(0) - mean()"})
      .predict(x, mesh, values);
  const Reals expected{line_mean(field),
                       *std::max_element(fine.begin(), fine.end()),
                       *std::min_element(fine.begin(), fine.begin() + 2351),
                       field.back(),
                       line_mean(field),
                       2 * field[0] - line_mean(field)};
  CHECK_THAT(values, Catch::Approx(expected).epsilon(1e-6));
}

TEST_CASE("The bands of a mean and of a peak hold the solver's values, and are not far too wide") {
  const Reals x = random_inputs(100, 3, 5);
  Reals values(200);
  Reals deviations(200);
  Quantities(line_model(), {"mean()", "max()"}).predict(x, 48, values, deviations);
  for (const std::size_t q : {0, 1}) {
    int covered = 0;
    double errors = 0;
    double variances = 0;
    for (std::size_t run = 0; run < 100; ++run) {
      const Reals field = smooth_line(std::span(x).subspan(3 * run, 3), 48);
      const double truth = q == 0 ? line_mean(field) : *std::ranges::max_element(field);
      const double error = std::abs(values[2 * run + q] - truth);
      covered += error <= 1.96 * deviations[2 * run + q] ? 1 : 0;
      errors += error * error;
      variances += std::pow(deviations[2 * run + q], 2);
    }
    CHECK(covered >= 85);
    CHECK(std::sqrt(variances / errors) < 5);
  }
}

TEST_CASE("A peak between nodes is found, and its band covers the true one") {
  const Solver solver = [](Inputs x, double mesh) {
    return line_of(static_cast<std::size_t>(mesh) + 1, [&](double z) {
      return (1 + x[1]) * std::exp(-std::pow((z - 0.3 - 0.4 * x[0]) / 0.08, 2));
    });
  };
  const Model model = train(random_study(solver, {{17, 40}, {21, 40}, {25, 40}}, 2).train);
  const Reals x = random_inputs(100, 2, 5);
  Reals values(100), deviations(100);
  Quantities(model, {"max()"}).predict(x, INFINITY, values, deviations);
  int covered = 0;
  double square = 0;
  for (std::size_t run = 0; run < 100; ++run) {
    const double error = values[run] - 1 - x[2 * run + 1];
    covered += std::abs(error) <= 1.96 * deviations[run] ? 1 : 0;
    square += error * error / 100;
  }
  CHECK(std::sqrt(square) < 0.015);
  CHECK(covered >= 80);
}

TEST_CASE("A peak at a centre node is found, in a saved model too") {
  using enum CellType;
  const CellType type = GENERATE(biquadratic_triangle, biquadratic_quad, biquadratic_wedge,
                                 biquadratic_hexahedron, triquadratic_hexahedron);
  CAPTURE(type);
  Level level{1, 4, {0, 1, 2, 3}, {}, filled_cube(filling_of(type), 2, sheared)};
  Reals y(level.runs * level.grid.nodes());
  const std::size_t centre = level.grid.cells.nodes_of(1).back();
  for (std::size_t run = 0; run < level.runs; ++run)
    y[run * level.grid.nodes() + centre] = 5 + level.x[run];
  level.y = y;
  const Model model = Model::load(train(Dataset{{level}}, {.fast = true}).save());
  Reals peak(1);
  Quantities(model, {"max()"}).predict(Reals{1}, 1, peak);
  CHECK(peak[0] == Approx(6).epsilon(1e-3));
}

TEST_CASE("A margin that was positive in every run turns negative, and a zero field has a slope") {
  Dataset margins, ramps;
  Reals x;
  const Reals all = random_inputs(60, 3, 1);
  for (std::size_t n = 0; n < 60; ++n) {
    if (all[3 * n] + all[3 * n + 1] + all[3 * n + 2] < 2.4)
      x.insert(x.end(), &all[3 * n], &all[3 * n] + 3);
  }
  x[0] = x[3] = 0;
  margins.levels = {
      solved([](Inputs at, double) { return Reals{2.5 - at[0] - at[1] - at[2]}; }, 8, x)};
  CHECK(predict(train(margins, {.fast = true}), Reals{0.95, 0.95, 1})[0] ==
        Approx(-0.4).epsilon(0.01));

  const Solver ramp = [](Inputs at, double) {
    return line_of(9, [&](double z) { return at[0] * (1 + at[1]) * z; });
  };
  ramps.levels = {solved(ramp, 8, x)};
  Reals slopes(27);
  Workspace(train(ramps, {.fast = true})).jacobian(Reals{0, 0.5, 0.5}, 8, slopes);
  CHECK(slopes[8] == Approx(1.5).epsilon(0.01));
}

TEST_CASE("Drawn fields scatter as the bands say, and errors that two probes share cancel") {
  constexpr std::size_t kCount = 4000;
  const Reals x{0.9, 0.1, 0.95};
  Reals field(48);
  Reals band(48);
  Workspace(line_model(), 1).predict(x, 48, field, band);
  Reals values(3);
  Reals deviations(3);
  Quantities(line_model(), {"mean()", "probe(1)", "probe(1) - probe(0.99)"})
      .predict(x, 48, values, deviations);
  const Reals fields = draw_fields(line_model(), x, 48, kCount, 1);
  double of_mean = 0;
  double of_end = 0;
  for (std::size_t n = 0; n < kCount; ++n) {
    const auto drawn = std::span(fields).subspan(48 * n, 48);
    of_mean += std::pow(line_mean(drawn) - values[0], 2) / kCount;
    of_end += std::pow(drawn.back() - field.back(), 2) / kCount;
  }
  CHECK(std::sqrt(of_mean) == Approx(deviations[0]).epsilon(0.1));
  CHECK(std::sqrt(of_end) == Approx(band.back()).epsilon(0.1));
  CHECK(deviations[1] == Approx(band.back()).epsilon(0.02));
  CHECK(deviations[2] < deviations[1] / 2);
  CHECK(draw_fields(line_model(), x, 48, 2, 1) == draw_fields(line_model(), x, 48, 2, 1));
  CHECK(draw_fields(line_model(), x, 48, 2, 1) != draw_fields(line_model(), x, 48, 2, 2));
}

TEST_CASE("Runs of a large model that are decoded together give what each gives alone") {
  Dataset dataset{{{1, 12, random_inputs(12, 2, 3), Reals(), {{50'000}}}}};
  Level& level = dataset.levels[0];
  for (std::size_t run = 0; run < level.runs; ++run) {
    const Reals own = line_of(level.grid.nodes(), [&](double z) {
      return std::sin(40 * z * level.x[2 * run]) * (z + level.x[2 * run + 1]);
    });
    fields_of(level).insert(fields_of(level).end(), own.begin(), own.end());
  }
  const Model model = train(dataset, {.fast = true});
  Quantities quantities(model, {"max(x=0..0.3) - mean()"});
  const Reals x = random_inputs(11, 2, 4);
  Reals together(11), alone(1), deviation(1);
  quantities.predict(x, 1, together);
  for (std::size_t run = 0; run < together.size(); ++run) {
    quantities.predict(std::span(x).subspan(2 * run, 2), 1, alone, deviation);
    CHECK(together[run] == Approx(alone[0]).margin(1e-5));
  }
}

TEST_CASE("A linear quantity allocates nothing once it has been asked") {
  Quantities quantities(line_model(), {"mean()", "probe(0.4)"});
  CHECK(quantities.is_linear(48));
  CHECK_FALSE(Quantities(line_model(), {"max()"}).is_linear(48));
  const Reals x = random_inputs(100, 3, 5);
  Reals values(200);
  Reals deviations(200);
  quantities.predict(x, 48, values, deviations);
  CHECK(count_allocations([&] { quantities.predict(x, 48, values, deviations); }) == 0);
}

TEST_CASE("Jacobians match finite differences, for every kind of model") {
  const ModelKind kind =
      GENERATE(ModelKind::gpode, ModelKind::gpode_plain, ModelKind::ode2, ModelKind::gpode_svi);
  Dataset dataset = random_study(growing_vector, {{8, 30}, {12, 12}, {20, 5}}, 3, 2).train;
  dataset.channels = {"U_x", "U_y"};
  const Model whole = train(dataset, {.model = kind, .rank = 4, .iterations = 20});
  const Reals x{0.4, 0.55, 0.3};
  for (const Model& model : {whole, Model::load(pack(whole))}) {
    for (const double mesh : {15.0, 20.0, 40.0}) {
      CAPTURE(kind, mesh);
      Workspace workspace(model, Grid{{7}}, 1, Derived::all);
      Reals slopes(3 * workspace.field_size());
      workspace.jacobian(x, mesh, slopes);
      check_slopes(x, slopes, [&](const Reals& at, Reals& y) { workspace.predict(at, mesh, y); });

      Quantities quantities(model, {"mean(U_x) - U_y(0.3)", "min(U_y)", "mean(U_magnitude)"});
      slopes.resize(9);
      quantities.jacobian(x, mesh, slopes);
      check_slopes(x, slopes, [&](const Reals& at, Reals& y) { quantities.predict(at, mesh, y); });
    }
  }
}

TEST_CASE("A quantity that cannot be had says why") {
  const std::string text = GENERATE("", "median()", "mean(", "mean(q=0..1)", "mean(x=3..4)",
                                    "probe(0.1, 0.2)", "max() +", "mean(x=1..0)");
  CAPTURE(text);
  CHECK_THROWS_WITH(Quantities(line_model(), {text}), Catch::Contains("quantity"));
}

}  // namespace ifc::testing
