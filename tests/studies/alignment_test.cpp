#include <catch2/catch.hpp>

#include "ifc/design.hpp"
#include "ifc/pack.hpp"
#include "ifc/quantities.hpp"
#include "ifc/sensitivity.hpp"
#include "ifc/validate.hpp"
#include "numerics/dense.hpp"
#include "space/cell_meshes.hpp"
#include "space/submesh.hpp"
#include "studies/moving.hpp"
#include "support/allocations.hpp"
#include "support/opposed_threads.hpp"

namespace ifc::testing {
namespace {

/// Checks that the first channel is aligned, gains so much, and has a band that covers.
Model check_aligned(const Study& study, double gain) {
  Model model = train(study.train, without_network());
  REQUIRE_THAT(model.info().aligned, Catch::VectorContains(std::size_t{0}));
  const ErrorMetrics with = evaluate(model, study.test)[0].overall;
  CHECK(gain * with.rms < test_error(study, without_network(false)).rms);
  CHECK(with.coverage > 0.85);
  return model;
}

const Study& front_study() {
  static const Study study = moving_study(even_line, 150, {moving_front});
  return study;
}

const Model& front_model() {
  static const Model model = train(front_study().train, without_network());
  return model;
}

double narrow_pulse(std::span<const double> x, const Position& p, double /*spacing*/) {
  return (1 + x[1]) * std::exp(-std::pow((p[0] - 0.1 - 0.8 * x[0]) / 0.02, 2));
}

Grid unbent_cube(CellType type, std::size_t cells) {
  return filled_cube(filling_of(type), cells, [](const Position& p) { return p; });
}

}  // namespace

TEST_CASE("Features that move along a line are aligned") {
  SECTION("a front, which then does not ring") {
    const std::vector<double> y = predict(check_aligned(front_study(), 5), std::array{0.37, 0.5});
    CHECK(*std::min_element(y.begin(), y.end()) > 0.48);
    CHECK(*std::max_element(y.begin(), y.end()) < 3.52);
  }
  SECTION("a shock a cell wide, which leaves the still medium ahead of it alone") {
    const auto shock = [](std::span<const double> x, const Position& p, double spacing) {
      const double depth = std::pow(std::max(0.2 + 0.6 * x[0] - p[0], 0.0) / spacing, 2);
      return 1 + (1 + 3 * x[1]) * depth / (1 + depth);
    };
    const Study study = moving_study(even_line, 150, {shock});
    const std::vector<double> y = predict(check_aligned(study, 5), study.test.levels[0].x);
    CHECK(*std::min_element(y.begin(), y.end()) > 0.9);
  }
  SECTION("pulses that do not overlap, at one level") {
    check_aligned(moving_study(even_line, 200, {narrow_pulse}, {16}), 20);
  }
  SECTION("several pulses, of which one leaves") {
    const auto train_of_pulses = [](std::span<const double> x, const Position& p, double) {
      double sum = 0;
      for (const double speed : {0.3, 0.6 + 0.1 * x[1], 1.05})
        sum += std::exp(-std::pow((p[0] - speed * (0.7 + 0.4 * x[0])) / 0.025, 2));
      return sum;
    };
    check_aligned(moving_study(even_line, 200, {train_of_pulses}, {30, 8}), 4);
  }
  SECTION("more runs than are registered") {
    const auto sharp = [](std::span<const double> x, const Position& p, double) {
      return std::tanh((p[0] - 0.1 - 0.4 * x[0] - 0.4 * x[1]) / 0.008);
    };
    check_aligned(moving_study(even_line, 250, {sharp}, {200}), 3);
  }
}

TEST_CASE("Fronts are aligned on every kind of mesh") {
  using enum CellType;
  const auto check = [](const std::function<Grid(std::size_t)>& grid_of, std::size_t mesh,
                        double gain) {
    check_aligned(moving_study(grid_of, mesh, {moving_front}, {12, 5}), gain);
  };
  SECTION("a grid") {
    check([](std::size_t n) { return Grid{{n, n / 2}}; }, 45, 4);
  }
  SECTION("a grid with a short axis") {
    check([](std::size_t n) { return Grid{{n, 1, 2}}; }, 60, 4);
  }
  SECTION("triangles") {
    check([](std::size_t n) { return filled_cube(filling_of(triangle), n, swirled); }, 36, 2);
  }
  SECTION("cell values") {
    check(
        [](std::size_t n) {
          Grid grid = unbent_cube(quad, n);
          put_values_at_cells(grid);
          return grid;
        },
        36, 2);
  }
  SECTION("tetrahedra") {
    check([](std::size_t n) { return unbent_cube(tetrahedron, n); }, 15, 2);
  }
}

TEST_CASE("Only the channels that gain are aligned, and the others stay as they were") {
  const auto smooth = [](std::span<const double> x, const Position& p, double s) {
    return profile(x, p[0], s);
  };
  const auto tiny = [](std::span<const double> x, const Position& p, double s) {
    return 1e-20 * (1e3 - moving_front(x, p, s));
  };
  const Study study = moving_study(even_line, 120, {moving_front, smooth, tiny});
  const Model model = check_aligned(study, 5);
  CHECK(model.info().aligned == Sizes{0, 2});
  const std::vector<ErrorMetrics> with = evaluate(model, study.test)[0].channels;
  CHECK(with[1].rms ==
        evaluate(train(study.train, without_network(false)), study.test)[0].channels[1].rms);
  CHECK(with[2].rms == Approx(1e-20 * with[0].rms).epsilon(0.2));

  const Model last = Model::load(pack(model, {.channels = {"c"}}));
  CHECK(last.info().aligned == Sizes{0});
  CHECK(predict(last, std::array{0.5, 0.5})[60] * 1e20 ==
        Approx(predict(model, std::array{0.5, 0.5})[302] * 1e20).margin(0.02));
  CHECK(Model::load(pack(model, {.channels = {"b"}})).info().aligned.empty());
}

TEST_CASE("A study in which nothing moves is fitted as without alignment") {
  const auto switched = [](std::span<const double> x, const Position& p, double s) {
    return profile(x, p[0], s) + (x[0] + x[1] > 1 ? std::sin(9 * p[0]) : 0);
  };
  for (const Study& study : {heat_study(), moving_study(even_line, 60, {switched})}) {
    const Model model = train(study.train, without_network());
    CHECK(model.info().aligned.empty());
    const std::vector<double>& x = study.test.levels[0].x;
    CHECK(predict(model, x) == predict(train(study.train, without_network(false)), x));
  }
}

TEST_CASE("A failed run is left out of the alignment, and the band covers it") {
  Study study = front_study();
  Level& coarse = study.train.levels[1];
  const std::size_t nodes = coarse.grid.nodes();
  std::fill_n(&fields_of(coarse)[15 * nodes], nodes, 0.0);
  const Model model = check_aligned(study, 4);
  REQUIRE(model.info().outliers.size() == 1);
  CHECK(band_width(model, model.info().outliers[0].x, coarse.label) > 1);
}

TEST_CASE("An aligned model is the same from its file and on any threads, and allocates nothing") {
  const std::vector<double>& x = front_study().test.levels[0].x;
  CHECK(predict(Model::load(front_model().save()), x) == predict(front_model(), x));
  OpposedThreads threads;
  TrainOptions options = without_network();
  options.executor = &threads;
  CHECK(predict(train(front_study().train, options), x) == predict(front_model(), x));
  for (const Grid& grid : {front_model().info().grid, Grid{{400}}}) {
    Workspace workspace(front_model(), grid);
    std::vector<float> y(24 * grid.nodes()), band(y);
    CHECK(count_allocations([&] { workspace.predict(x, 120, y, band); }) == 0);
  }
}

TEST_CASE("The band is widest at the front, and draws move it without smearing it") {
  const std::array x{1.15, 0.5};
  Workspace workspace(front_model());
  std::vector<double> y(workspace.field_size()), band(y);
  workspace.predict(x, 150, y, band);
  const auto widest =
      static_cast<std::size_t>(std::max_element(band.begin(), band.end()) - band.begin());
  CHECK(along(widest, y.size()) == Approx(0.685).margin(0.04));

  const auto steepest = [](std::span<const double> field) {
    double most = 0;
    for (std::size_t j = 1; j < field.size(); ++j) most = std::max(most, field[j - 1] - field[j]);
    return most;
  };
  const std::vector<double> drawn = draw_fields(front_model(), x, 150, 100, 1);
  double scatter = 0;
  for (std::size_t first = 0; first < drawn.size(); first += y.size()) {
    CHECK(steepest({&drawn[first], y.size()}) > 0.6 * steepest(y));
    scatter += squared_distance({&drawn[first], y.size()}, y) / 100;
  }
  // The band takes neighbouring coefficients to err together. If they alternate, a cubic B-spline
  // keeps a third of that.
  CHECK(std::sqrt(scatter) < norm<double>(band));
  CHECK(std::sqrt(scatter) > norm<double>(band) / 3);
}

TEST_CASE("The band holds a fitted run with more detail than the aligned fields keep") {
  const double size = GENERATE(0.01, 0.03, 0.1);
  const auto rippled = [=](std::span<const double> x, const Position& p, double spacing) {
    return moving_front(x, p, spacing) + size * std::pow(x[0], 8) * std::cos(3 * p[0] / spacing);
  };
  const Study study = moving_study(even_line, 150, {rippled});
  const Model model = train(study.train, without_network());
  REQUIRE(model.info().aligned.size() == 1);
  const Level& fitted = study.train.levels[0];
  std::vector<double> truth(151), made(truth), band(truth);
  for (std::size_t n = 0; n < fitted.runs; ++n) {
    fitted.read_field(n, truth);
    Workspace(model).predict(std::span(fitted.x).subspan(2 * n, 2), 150, made, band);
    CHECK(std::sqrt(squared_distance(made, truth)) < 3 * norm<double>(band));
  }
}

TEST_CASE("Decisions see through the warp") {
  const Model& model = front_model();
  const std::vector<double>& x = front_study().test.levels[0].x;
  SECTION("a mean and its band") {
    std::vector<double> means(24), bands(24);
    Quantities(model, {"mean()"}).predict(x, 150, means, bands);
    std::size_t covered = 0;
    for (std::size_t n = 0; n < means.size(); ++n) {
      const double place = 0.2 + 0.4 * x[2 * n] + 0.1 * x[2 * n + 1] * x[2 * n + 1];
      covered +=
          std::abs(means[n] - 2 - (1 + x[2 * n + 1]) * (2 * place - 1)) < 2 * bands[n] ? 1 : 0;
    }
    CHECK(covered >= 20);
    CHECK(mean(bands) < 0.02);
  }
  SECTION("sensitivities") {
    const Sensitivity found = sensitivity(model, {.quantity = "mean()", .samples = 256});
    CHECK(found.total[0] > 0.85);
    CHECK(found.total[1] < 0.15);
  }
  SECTION("suggested runs lower the error") {
    Study study = front_study();
    const Design design = suggest(model, study.train, {.mesh = {150}, .count = 4});
    CHECK(design.runs.back().error_left.value() < 0.9);
    for (const PlannedRun& run : design.runs)
      study.train.levels.push_back(moving_level(150, even_line(150), run.x, {moving_front}));
    CHECK(test_error(study, without_network()).rms < evaluate(model, study.test)[0].overall.rms);
  }
  SECTION("packing") {
    const std::vector<std::byte> packed = pack(model);
    CHECK(packed.size() < model.save().size());
    const std::vector<double> y = predict(model, x);
    CHECK(std::sqrt(squared_distance(predict(Model::load(packed), x), y) /
                    static_cast<double>(y.size())) <
          2 * PackOptions().tolerance * band_width(model, x, 150));
  }
  SECTION("validation") {
    const double expected =
        validate(front_study().train, {.training = without_network(), .folds = 3})
            .expected.relative;
    CHECK(std::abs(std::log(expected / evaluate(model, front_study().test)[0].overall.relative)) <
          std::log(4));
  }
}

}  // namespace ifc::testing
