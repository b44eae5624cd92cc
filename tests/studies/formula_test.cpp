#include <catch2/catch.hpp>
#include <numbers>

#include "ifc/limits.hpp"
#include "ifc/quantities.hpp"
#include "space/cell_meshes.hpp"
#include "study.hpp"

namespace ifc::testing {
namespace {

using PlainField = std::function<double(const Position&)>;

/// Its channel u is the field times the input a, and its channel v is 3 + the second coordinate.
Model model_on(const Grid& mesh, const PlainField& field) {
  const Level level = level_from(1, mesh, {0.5, 1, 1.5, 2}, 1, [&](std::span<const double> x) {
    std::vector<double> values(2 * mesh.nodes());
    for (std::size_t j = 0; j < mesh.nodes(); ++j) {
      values[j] = x[0] * field(node_position(mesh, j));
      values[mesh.nodes() + j] = 3 + node_position(mesh, j)[1];
    }
    return values;
  });
  return train({.levels = {level}, .inputs = {"a"}, .channels = {"u", "v"}}, {.fast = true});
}

double formula_of(const Model& model, const std::string& text, double a = 1) {
  std::array<double, 1> value{};
  Quantities(model, {text}).predict(std::array{a}, 1, value);
  return value[0];
}

double slanted(const Position& p) { return 1 + 2 * p[0] - 3 * p[1] + 0.5 * p[2]; }

Approx exactly(double value) { return Approx(value).epsilon(1e-5).margin(1e-5); }

const Model& square_model() {
  static const Model model = model_on(Grid{.shape = {21, 11}, .extent = {0, 2, 0, 1}}, [](auto& p) {
    return 2 - std::pow(p[0] - 0.6, 2) - std::pow(p[1] - 0.3, 2);
  });
  return model;
}

}  // namespace

TEST_CASE("Closed boundaries and fluxes have their exact values on each type of cell") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  CAPTURE(filling.type);
  const Model closed =
      model_on(filled_cube(filling, 3, [](Position p) { return sheared(swirled(p)); }), slanted);
  // By the divergence theorem, in a body of measure 2.
  CHECK(formula_of(closed, "integral(n_x)") == exactly(0));
  CHECK(formula_of(closed, "integral(x * n_x)") == exactly(2));
  CHECK(formula_of(closed, "integral(u * n_x)") == exactly(4));
  if (filling.dimensions == 1) return;
  CHECK(formula_of(closed, "integral(u * n_x + v * n_y)") == exactly(6));

  const Model cube = model_on(filled_cube(filling, 3, swirled), slanted);
  const double depth = filling.dimensions == 3 ? 0.25 : 0;
  CHECK(formula_of(cube, "integral(u * n_x, x=1)") == exactly(1.5 + depth));
  CHECK(formula_of(cube, "mean(v, on=boundary)") == exactly(3.5));

  // These boxes cut through cells.
  const Model straight = model_on(filled_cube(filling, 3, [](Position p) { return p; }), slanted);
  CHECK(formula_of(straight, "integral(u * n_x, x=0, y=0..0.4)") == exactly(-0.4 * (0.4 + depth)));
  CHECK(formula_of(straight, "integral(u * v, x=0.5)") == exactly(1.5 + 3.5 * depth));
}

TEST_CASE("Axes called r and z are weighed by 2 pi r, on each type of cell") {
  constexpr double kPi = std::numbers::pi;
  const Filling filling = GENERATE(
      filter([](const Filling& own) { return own.dimensions == 2; }, from_range(all_fillings())));
  CAPTURE(filling.type);
  Grid mesh = filled_cube(filling, 3, swirled);
  mesh.axis_names = {"r", "z"};
  const Model pipe = model_on(mesh, slanted);
  CHECK(formula_of(pipe, "integral(u)") == exactly(2 * kPi * (2.0 / 3 - 0.25)));
  CHECK(formula_of(pipe, "mean(v)") == exactly(3.5));
  CHECK(formula_of(pipe, "integral(u, z=0)") == exactly(2 * kPi * (0.5 + 2.0 / 3)));
  CHECK(formula_of(pipe, "integral(u * n_z, z=0)") == exactly(-2 * kPi * (0.5 + 2.0 / 3)));
  CHECK(formula_of(pipe, "integral(u * r, z=0)") == exactly(2 * kPi * (1.0 / 3 + 0.5)));
  CHECK(formula_of(pipe, "integral(r * n_r + z * n_z)") == exactly(3 * kPi));

  mesh.axis_names = {"r", "y"};
  CHECK(formula_of(model_on(mesh, slanted), "integral(u)") == exactly(0.5));
}

TEST_CASE("A plane through the axis of revolution does not count its body twice") {
  Grid mesh = filled_cube(filling_of(CellType::quad), 3, [](Position p) {
    return Position{2 * p[0] - 1, p[1]};
  });
  mesh.axis_names = {"r", "z"};
  const Model pipe = model_on(mesh, slanted);
  CHECK_THROWS_WITH(formula_of(pipe, "integral(u, z=0)"),
                    Catch::Contains("give one side, as r=0..1"));
  CHECK(formula_of(pipe, "integral(u, z=0, r=0..1)") ==
        exactly(2 * std::numbers::pi * (0.5 + 2.0 / 3)));
  CHECK(formula_of(pipe, "mean(u, z=0)") == exactly(1));
}

TEST_CASE("A region is a part of the boundary or of the body, and outlasts the file") {
  Grid mesh = filled_cube(filling_of(CellType::quad), 2, [](Position p) { return p; });
  Region right{"right wall"};
  std::vector<std::uint32_t> nodes;
  for (std::uint32_t j = 0; j < mesh.nodes(); ++j) {
    if (node_position(mesh, j)[0] == 1) nodes.push_back(j);
  }
  right.sides.add(CellType::line, std::span(nodes).first(2));
  mesh.regions = {right, {"corner", {}, {0}}};
  const Model model = Model::load(model_on(mesh, slanted).save());
  CHECK(formula_of(model, "integral(u * n_x, on=\"right wall\")") == exactly(0.5 * 2.25));
  CHECK(formula_of(model, "mean(u, on=corner)") == exactly(0.75));
  CHECK_THROWS_WITH(formula_of(model, "mean(u, on=inlet)"), Catch::Contains("right wall"));
}

TEST_CASE("Formulas take channels, inputs, axes and other quantities") {
  const Model& model = square_model();
  CHECK(formula_of(model, "max(u / sqrt(4 * a), y=0.3)", 1.5) == exactly(3 / std::sqrt(6)));
  CHECK(formula_of(model, "-2^2 + 2**3^0 * a - 8/4/2") == exactly(-3));
  CHECK(formula_of(model, "mean(v * x)") == exactly(3.5));
  CHECK(formula_of(model, "probe(u * v, 0.6, 0.3)") == exactly(6.6));
  CHECK(formula_of(model, "f1 = max(v); f2 = min(v); f2 / f1") == exactly(0.75));
  CHECK(formula_of(model, "integral(v > 3.55 and x < 1.05)") == exactly(0.45 * 1.05));
  CHECK(formula_of(model, "argmax(u, x)") == Approx(0.6).margin(0.01));
  CHECK(formula_of(model, "argmin(u * v, y)") == exactly(1));
  CHECK(Quantities(model, {"top = max(v)", "top / 2"}).names() ==
        std::vector<std::string>{"top", "top / 2"});
}

TEST_CASE("A nonlinear formula takes its band from draws") {
  const Study study = heat_study();
  const Model model = train(study.train, {.fast = true});
  const std::span x = std::span(study.test.levels[0].x).first(model.info().inputs.size());
  std::array<double, 2> values{}, deviations{};
  Quantities(model, {"m = mean()", "exp(m)"}).predict(x, 20, values, deviations);
  CHECK(values[1] == Approx(std::exp(values[0])));
  CHECK(deviations[1] == Approx(values[1] * deviations[0]).epsilon(0.3));
  CHECK(deviations[1] > 0);
}

TEST_CASE("A bad formula is refused with its text and the cause") {
  const auto repeated = [](const std::string& text, std::size_t count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  std::string doubling = "q0 = max(u);";
  for (int k = 1; k < 40; ++k)
    doubling += "q" + std::to_string(k) + " = q" + std::to_string(k - 1) + "*q" +
                std::to_string(k - 1) + ";";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"max(u", "it ends where"},
           {"max(u) +* 2", "it has \"* 2\""},
           {"max(w)", "no channel or input \"w\""},
           {"median(u)", "there is no \"median\""},
           {"sqrt(max(u), 2)", "sqrt takes one argument"},
           {"u + 1", "write it as mean(u)"},
           {"when(max(u) > 1)", "has no time"},
           {"mean(u, q=1)", "no axis \"q\""},
           {"argmax(u)", "name the axis"},
           {"a = max(u)", "is taken"},
           {"max(u); 2", "before a semicolon"},
           {repeated("(", 40) + "1" + repeated(")", 40), "limit of 32 brackets"},
           {repeated("-", 5000) + "1", "limit of 32 brackets"},
           {repeated("a+", 1000) + "a", "operations in a row"},
           {doubling + "1", "limit of 10000 operations"},
           {repeated("1", limits::kFormulaLength + 1), "characters"}}) {
    CHECK_THROWS_WITH(formula_of(square_model(), text),
                      Catch::Contains(cause) && Catch::Contains(text.substr(0, 10)));
  }
}

}  // namespace ifc::testing
