#include <catch2/catch.hpp>
#include <numeric>

#include "ifc/quantities.hpp"
#include "ifc/validate.hpp"
#include "space/cell_meshes.hpp"
#include "space/clipped_weights.hpp"
#include "space/quadrature.hpp"
#include "space/submesh.hpp"
#include "study.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

/// A quarter of a pipe whose bore and length follow the two inputs.
Bending pipe_for(std::span<const double> x) {
  return [bore = 0.7 + 0.6 * x[0], length = 1 + x[1]](const Position& p) {
    return quarter_pipe({bore - 1 + (2 - bore) * p[0], p[1] * (0.8 + 0.1 * length), length * p[2]});
  };
}

double pipe_field(std::span<const double> x, const Position& p) {
  return std::sin(p[0] + x[0] * p[1]) + x[1] * p[2];
}

struct PipeStudy {
  CellType type = CellType::triangle;
  std::size_t space = 2;
  bool remeshes = true;
  bool at_cells = false;

  [[nodiscard]] Grid mesh(std::span<const double> x, std::size_t cubes) const {
    const Filling filling = filling_of(type);
    Grid grid = filled_cube(filling, cubes, space, [&](Position p) {
      // A shell is the pipe's inner wall.
      return pipe_for(x)(filling.dimensions < space ? Position{0, p[0], p[1]} : p);
    });
    if (at_cells) put_values_at_cells(grid);
    return grid;
  }

  [[nodiscard]] Level run(std::span<const double> x, std::size_t label, std::size_t cubes) const {
    Level level{static_cast<double>(label), 1, {x.begin(), x.end()}, {}, mesh(x, cubes)};
    for (std::size_t node = 0; node < level.grid.nodes(); ++node) {
      fields_of(level).push_back(pipe_field(x, node_position(level.grid, node)));
    }
    return level;
  }

  [[nodiscard]] Dataset runs() const {
    const std::vector<double> x = random_inputs(14, 2, 5);
    const std::size_t coarse = filling_of(type).dimensions == 3 ? 5 : 6;
    Dataset dataset;
    for (const auto [label, count] : {std::array<std::size_t, 2>{coarse, 14}, {2 * coarse, 5}}) {
      for (std::size_t n = 0; n < count; ++n) {
        dataset.levels.push_back(
            run(std::span(x).subspan(2 * n, 2), label, label + (remeshes ? n % 2 : 0)));
      }
    }
    return dataset;
  }
};

double size_of(const Grid& mesh) {
  const std::vector<double> weights = quadrature_weights(mesh, Centering::node);
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

const std::vector<double> kNewShape{0.4, 0.65};

}  // namespace

TEST_CASE("A shape that changes is learned with its field") {
  using enum CellType;
  const PipeStudy study =
      GENERATE(PipeStudy{triangle}, PipeStudy{quadratic_quad}, PipeStudy{polygon},
               PipeStudy{quad, 2, true, true}, PipeStudy{triangle, 2, false},
               PipeStudy{quad, 2, false, true}, PipeStudy{triangle, 3}, PipeStudy{line, 2},
               PipeStudy{hexahedron, 3}, PipeStudy{biquadratic_quad}, PipeStudy{polyhedron, 3},
               PipeStudy{tetrahedron, 3, false});
  CAPTURE(study.type, study.space, study.remeshes, study.at_cells);
  const Model model = Model::load(train(study.runs(), {.fast = true}).save());
  REQUIRE(model.info().changes_shape());

  const Level truth = study.run(kNewShape, 1, 9);
  Workspace workspace(model);
  CHECK(size_of(workspace.mesh(kNewShape)) == Approx(size_of(truth.grid)).epsilon(0.01));
  Dataset test{{truth}};
  test.levels[0].label = model.info().finest_label();
  const LevelErrors errors = evaluate(model, test).at(0);
  CHECK(errors.overall.relative < 0.01);
  CHECK(errors.extrapolation.points_outside == 0);
}

TEST_CASE("A probe stays in place as the shape changes, without an allocation") {
  const Model model = train(PipeStudy{}.runs(), {.fast = true});
  Workspace workspace(model, Grid{{2}, {0.7, 0.7, 1.2, 1}});
  std::vector<double> y(2), deviation(2);
  for (const double bore : {0.2, 0.85}) {
    const std::array x{bore, 0.5};
    Extrapolation outside;
    CHECK(count_allocations([&] { outside = workspace.predict(x, 12, y, deviation); }) == 0);
    CHECK(count_allocations([&] { workspace.mesh(x); }) == 0);
    CHECK(outside.points_outside == (bore > 0.5 ? 1 : 0));
    CHECK(y[1] == Approx(pipe_field(x, {1.2, 1})).margin(0.005));
  }
}

TEST_CASE("A mean over a box follows the shape, without an allocation") {
  const Model model = train(PipeStudy{CellType::hexahedron, 3}.runs(), {.fast = true});
  Quantities quantities(model, {"mean(x=0.5..1.2)"});
  const BoundingBox box{{0.5, -9, -9}, {1.2, 9, 9}};
  const std::vector<double> x{0.2, 0.5, 0.85, 0.3};
  std::vector<double> means(2);
  const auto ask = [&] { quantities.predict(x, model.info().finest_label(), means); };
  ask();
  CHECK(count_allocations(ask) == 0);
  Workspace workspace(model);
  for (std::size_t run = 0; run < means.size(); ++run) {
    const auto own = std::span(x).subspan(2 * run, 2);
    const std::vector<double> weights = clipped_weights(workspace.mesh(own), box);
    const std::vector<double> field = predict(model, own);
    CHECK(means[run] ==
          Approx(std::inner_product(weights.begin(), weights.end(), field.begin(), 0.0) /
                 std::accumulate(weights.begin(), weights.end(), 0.0)));
  }
}

TEST_CASE("Runs that are meshed anew on one shape have no shape to learn") {
  Dataset dataset = PipeStudy{}.runs();
  for (std::size_t i = 0; i < dataset.levels.size(); ++i) {
    Level& level = dataset.levels[i];
    const std::vector<double> x = level.x;
    level = PipeStudy{}.run(kNewShape, static_cast<std::size_t>(level.label),
                            6 + i % 3 + (i < 14 ? 0 : 6));
    level.x = x;
  }
  CHECK_FALSE(train(dataset, {.fast = true}).info().changes_shape());
  for (Level& level : dataset.levels) level.grid.cells = {};
  CHECK_NOTHROW(train(dataset, {.fast = true}));
}

TEST_CASE("A change of topology, or of a domain without cells, is refused by name") {
  Dataset holed = PipeStudy{CellType::quad}.runs();
  Cells& cells = holed.levels[2].grid.cells;
  cells = cells_where(cells, [](std::size_t cell) { return cell != 14; });
  holed.levels[2].y_source = "odd.vtu";
  CHECK_THROWS_WITH(train(holed),
                    Contains("topology") && Contains("odd.vtu has 2 closed boundaries"));

  Dataset bare = PipeStudy{}.runs();
  for (Level& level : bare.levels) level.grid.cells = {};
  CHECK_THROWS_WITH(train(bare),
                    Contains("the domain differs between the runs") && Contains("cells"));
}

TEST_CASE("The mesh of a run that was left out teaches nothing of the shape") {
  const PipeStudy study;
  Dataset dataset = study.runs();
  const Level wrong = study.run(std::array{0.95, 0.05}, 6, 6);
  dataset.levels[9].grid = wrong.grid;
  dataset.levels[9].y = std::vector(wrong.grid.nodes(), 1e30);
  const auto size_error = [&] {
    Workspace workspace(train(dataset, {.fast = true}));
    return std::abs(size_of(workspace.mesh(wrong.x)) / size_of(study.mesh(wrong.x, 12)) - 1) +
           std::abs(size_of(workspace.mesh(kNewShape)) / size_of(study.mesh(kNewShape, 12)) - 1);
  };
  const double with = size_error();
  dataset.levels.erase(dataset.levels.begin() + 9);
  CHECK(with < 2 * size_error());
}

TEST_CASE("A failed run keeps its own name when shapes change, and validation leaves it out") {
  Dataset dataset = PipeStudy{}.runs();
  for (double& value : fields_of(dataset.levels[9])) value *= 1000;
  dataset.levels[9].x_source = "runs.csv, line 11";
  CHECK_THAT(warnings_of(train(dataset, {.fast = true})), Contains("runs.csv, line 11"));
  const Validation validation = validate(dataset, {{.fast = true}, 2});
  dataset.levels.erase(dataset.levels.begin() + 9);
  CHECK(validation.model.overall.relative ==
        Approx(validate(dataset, {{.fast = true}, 2}).model.overall.relative));
  // The fifth run lies outside the others' hull, and its error is a matter of luck.
  CHECK(std::count_if(validation.runs.begin(), validation.runs.end(),
                      [](const HeldOutRun& run) { return run.relative < 0.01; }) >= 4);
}

}  // namespace ifc::testing
