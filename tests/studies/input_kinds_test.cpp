#include <algorithm>
#include <catch2/catch.hpp>
#include <set>

#include "formulas.hpp"
#include "ifc/design.hpp"
#include "ifc/pack.hpp"
#include "ifc/sensitivity.hpp"

namespace ifc::testing {
namespace {

using Texts = std::vector<std::string>;
using Values = std::vector<double>;

Texts mixed_ranges() {
  return {"rate=0.01..100 log", "wind=0..360 periodic", "fins=2..6 int", "metal=tin|zinc|lead"};
}

Values mixed_line(Inputs x, double mesh) {
  const double angle = x[1] * std::numbers::pi / 180;
  return line_of(static_cast<std::size_t>(mesh), [&](double z) {
    return (1 + 0.2 * x[3]) * (3 + std::tanh(std::log(x[0]) / 3 + z) + z * std::sin(angle)) +
           0.1 * x[2] + 1 / (mesh * mesh);
  });
}

/// Each word follows another input.
Values unlike_line(Inputs x, double mesh) {
  return line_of(static_cast<std::size_t>(mesh), [&](double z) {
    return x[2] == 0 ? std::sin(7 * x[0] + 2 * z) : 2 + std::cos(6 * x[1] * (1 + z));
  });
}

Dataset solved_plan(const Solver& solver, const PlanOptions& options) {
  const Design design = plan(options);
  Dataset dataset{.levels = {}, .inputs = design.inputs, .ranges = design.ranges};
  dataset.where = options.where;
  for (const double mesh : options.mesh) {
    Values x;
    for (const PlannedRun& run : design.runs) {
      if (run.label == mesh) x.insert(x.end(), run.x.begin(), run.x.end());
    }
    dataset.levels.push_back(solved(solver, mesh, x, design.inputs.size()));
  }
  return dataset;
}

const Dataset& mixed_runs() {
  static const Dataset runs =
      solved_plan(mixed_line, {.ranges = mixed_ranges(), .mesh = {8, 16}, .runs = {60, 9}});
  return runs;
}

const Model& mixed_model() {
  static const Model model = train(mixed_runs(), {.fast = true});
  return model;
}

Values predicted(const Model& model, const Values& x) {
  Workspace workspace(model);
  Values y(workspace.field_size());
  workspace.predict(x, model.info().finest_label(), std::span(y));
  return y;
}

/// In its first two inputs.
void check_slopes(const Model& model, const Values& x) {
  Workspace workspace(model);
  const std::size_t size = workspace.field_size();
  Values slopes(x.size() * size);
  workspace.jacobian(x, model.info().finest_label(), slopes);
  for (std::size_t i = 0; i < 2; ++i) {
    Values above = x, below = x;
    const double step = 1e-3 * x[i];
    above[i] += step, below[i] -= step;
    const double difference = predicted(model, above)[5] - predicted(model, below)[5];
    CHECK(slopes[i * size + 5] ==
          Approx(difference / (2 * step)).epsilon(0.01).margin(1e-3 / x[i]));
  }
}

}  // namespace

TEST_CASE("A range is written as it is read") {
  Texts texts = mixed_ranges();
  texts.insert(texts.end(), {"n=1..1000 int log", "a=-1..2.5", "grade=304|316", "c=\"a|b\"|d"});
  for (const std::string& text : texts) CHECK(range_text(parse_range(text)) == text);
  for (const char* text : {"a=0.5..3 int", "a=1..2 periodic log", "a=p|p", "a=1..2 cubic"})
    CHECK_THROWS_AS(parse_range(text), Error);
}

TEST_CASE("Plans and suggestions keep to kinds and constraints") {
  const Texts where{"fins * rate < 50", "metal != lead or fins > 3"};
  for (const Design& design :
       {plan({.ranges = mixed_ranges(), .where = where, .mesh = {8}, .runs = {40}}),
        suggest(mixed_model(), mixed_runs(), {.where = where, .count = 20})}) {
    std::set<double> metals;
    for (const PlannedRun& run : design.runs) {
      const Values& x = run.x;
      CHECK((x[2] == std::round(x[2]) && x[2] * x[0] <= 50 && (x[3] != 2 || x[2] > 3)));
      metals.insert(x[3]);
    }
    CHECK(metals == std::set{0.0, 1.0, 2.0});
  }
  std::set<double> rates;
  for (const PlannedRun& run :
       plan({.ranges = mixed_ranges(), .where = {"fins * rate < 600"}, .mesh = {8}, .runs = {9}})
           .runs)
    rates.insert(run.x[0]);
  CHECK((*rates.begin() == 0.01 && *rates.rbegin() == 100));
  const Texts parts{"a=0..1", "b=0..1", "c=0.2..1"};
  const Design mixes = plan({.ranges = parts, .where = {"a+b+c = 1"}, .mesh = {8}, .runs = {20}});
  for (const PlannedRun& run : mixes.runs)
    CHECK((run.x[0] + run.x[1] + run.x[2] == Approx(1) && run.x[2] >= 0.2));
  CHECK_THROWS_AS(plan({.ranges = parts, .where = {"a > 2"}, .mesh = {8}, .runs = {5}}), Error);
}

TEST_CASE("A model learns each kind of input, and keeps them when saved or packed") {
  const Values x{0.03, 355, 4, 1};
  const Model& model = mixed_model();
  CHECK(predicted(model, x)[15] == Approx(mixed_line(x, 16)[15]).epsilon(0.01));
  CHECK(predicted(model, {0.03, -5, 4, 1})[15] == Approx(predicted(model, x)[15]));
  CHECK(predicted(Model::load(model.save()), x) == predicted(model, x));
  const Model packed = Model::load(pack(model));
  CHECK(predicted(packed, x)[15] == Approx(predicted(model, x)[15]).epsilon(0.005));
  CHECK(packed.info().inputs[3].categories == Texts{"tin", "zinc", "lead"});
  check_slopes(model, {0.3, 40, 4, 1});
}

TEST_CASE("A query that no run could have is refused, and one outside the region is flagged") {
  Workspace workspace(mixed_model());
  Values y(workspace.field_size());
  const auto outside = [&](const Values& x) {
    return workspace.predict(x, 16, std::span(y)).runs_outside_inputs;
  };
  CHECK(outside({1, 725, 4, 0}) == 0);
  CHECK(outside({1, 90, 3.5, 0}) == 1);
  CHECK_THROWS_AS(outside({1, 90, 4, 0.65}), Error);
  CHECK((outside({-1, 90, 4, 0}) == 1 && std::isfinite(y[0])));

  const Texts cube{"a=0..1", "b=0..1", "c=0..1"};
  Dataset runs =
      solved_plan(smooth_line, {.ranges = cube, .where = {"a+b<1"}, .mesh = {16}, .runs = {50}});
  runs.where.clear();
  runs.ranges.clear();
  workspace = Workspace(train(runs, {.fast = true}));
  CHECK(outside({0.4, 0.4, 0.5}) == 0);
  CHECK(outside({0.8, 0.8, 0.5}) == 1);
}

TEST_CASE("Words that behave unlike each other are fitted apart") {
  const Dataset runs = solved_plan(
      unlike_line, {.ranges = {"a=0..1", "b=0..1", "c=p|q"}, .mesh = {8, 16}, .runs = {40, 12}});
  const Model model = Model::load(train(runs).save());
  for (const Values& x : {Values{0.3, 0.6, 0}, Values{0.3, 0.6, 1}}) {
    CHECK(predicted(model, x)[15] == Approx(unlike_line(x, 16)[15]).margin(0.02));
    CHECK(predicted(Model::load(pack(model)), x)[15] ==
          Approx(unlike_line(x, 16)[15]).margin(0.03));
    check_slopes(model, x);
  }
  const Texts& parts = model.info().made_of;
  CHECK(std::any_of(parts.begin(), parts.end(), [](const std::string& own) {
    return own.find("\"q\" alone") != std::string::npos;
  }));
}

TEST_CASE("Tied inputs have Kucherenko's indices") {
  const Solver first = [](Inputs x, double) { return Values{x[0]}; };
  const Model model = train(solved_plan(
      first, {.ranges = {"a=0..1", "b=0..1"}, .where = {"a + b < 1"}, .mesh = {8}, .runs = {30}}));
  const Sensitivity indices = sensitivity(model);
  // On the triangle, a and b have a correlation of -1/2.
  CHECK(indices.tied == Texts{"a", "b"});
  CHECK(indices.first[0] == Approx(1).margin(0.04));
  CHECK(indices.first[1] == Approx(0.25).margin(0.04));
  CHECK(indices.total[0] == Approx(0.75).margin(0.04));
  CHECK(indices.total[1] == Approx(0).margin(0.01));
}

}  // namespace ifc::testing
