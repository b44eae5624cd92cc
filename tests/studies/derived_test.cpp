#include <catch2/catch.hpp>

#include "data/channel_groups.hpp"
#include "study.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

constexpr std::size_t kDerivedNodes = 20;

double plane_von_mises(double xx, double yy, double xy) {
  return std::sqrt(xx * xx - xx * yy + yy * yy + 3 * xy * xy);
}

/// The channels Sxx, mises, Syy, Sxy, U_x and U_y.
Dataset stress_runs(std::size_t runs, std::uint64_t seed, double mises_offset = 0) {
  const auto formula = [&](std::span<const double> x) {
    std::vector<double> y(6 * kDerivedNodes);
    for (std::size_t j = 0; j < kDerivedNodes; ++j) {
      const double t = along(j, kDerivedNodes);
      const std::array own{std::sin(5 * x[0] + t), 0.0,     std::cos(4 * x[1] * t), x[0] - x[1] * t,
                           std::sin(4 * x[0] - t), t - x[1]};
      for (std::size_t c = 0; c < own.size(); ++c) y[c * kDerivedNodes + j] = own[c];
      y[kDerivedNodes + j] = plane_von_mises(own[0], own[2], own[3]) + mises_offset;
    }
    return y;
  };
  return {
      .levels = {level_from(8, Grid{{kDerivedNodes}}, random_inputs(runs, 2, seed), 2, formula)},
      .channels = {"Sxx", "mises", "Syy", "Sxy", "U_x", "U_y"}};
}

}  // namespace

TEST_CASE("Components are grouped by their names") {
  const auto groups = find_channel_groups(
      {"flux", "U:0", "U:1", "U:2", "S-S11 [MPa]", "S-S22 [MPa]", "S-S12 [MPa]", "vy", "vx"});
  REQUIRE(groups.size() == 3);
  CHECK(groups[0].components == Sizes{1, 2, 3});
  CHECK(groups[1].axes == std::vector<std::string>{"xx", "yy", "xy"});
  CHECK(groups[2].components == Sizes{8, 7});
}

TEST_CASE("Von Mises stress and magnitudes are exact functions of the predicted components") {
  const Model model = Model::load(train(stress_runs(16, 1), {.fast = true}).save());
  const auto& derived = model.info().derived;
  REQUIRE(derived.size() == 2);
  CHECK((derived[0].name == "mises" && derived[0].channel == 1));
  CHECK((derived[1].name == "U_magnitude" && derived[1].channel == 6));

  const std::size_t nodes = GENERATE(std::size_t{3}, kDerivedNodes, std::size_t{31});
  Workspace workspace(model, Grid{{nodes}}, 4, Derived::all);
  REQUIRE(workspace.field_size() == 7 * nodes);
  const std::vector<double> x = random_inputs(2, 2, 3);
  std::vector<double> y(14 * nodes), deviation(y.size());
  CHECK(count_allocations([&] { workspace.predict(x, 8, y, deviation); }) == 0);
  for (std::size_t j = 7 * nodes; j < 8 * nodes; ++j) {
    CHECK(y[j + nodes] ==
          Approx(plane_von_mises(y[j], y[j + 2 * nodes], y[j + 3 * nodes])).epsilon(1e-12));
    CHECK(y[j + 6 * nodes] ==
          Approx(std::hypot(y[j + 4 * nodes], y[j + 5 * nodes])).epsilon(1e-12));
  }
}

TEST_CASE("A derived channel has a band that covers, and its error on the runs is recorded") {
  const Dataset runs = stress_runs(16, 1);
  const Model model = train(runs, {.fast = true});
  CHECK(model.info().levels[0].rms_error[1] ==
        Approx(evaluate(model, runs)[0].channels[1].rms).margin(1e-6));
  const Dataset test = stress_runs(60, 2);
  const ErrorMetrics errors = evaluate(model, test)[0].channels[1];
  CHECK(errors.coverage > 0.9);
  CHECK(errors.rms <
        evaluate(train(stress_runs(16, 1, 0.01), {.fast = true}), stress_runs(60, 2, 0.01))[0]
                .channels[1]
                .rms /
            2);
}

TEST_CASE("A channel is derived only if it is so at every node of every run") {
  Dataset dataset = stress_runs(16, 1);
  const auto derives_mises = [&](const TrainOptions& options) {
    const auto derived = train(dataset, options).info().derived;
    return !derived.empty() && derived[0].name == "mises";
  };
  CHECK(derives_mises({.fast = true}));
  CHECK_FALSE(derives_mises({.fast = true, .ingredients = {.derived_channels = false}}));
  fields_of(dataset.levels[0])[(15 * 6 + 2) * kDerivedNodes - 1] += 0.01;
  CHECK_FALSE(derives_mises({.fast = true}));
}

TEST_CASE("A channel that only resembles a derived one is learned") {
  const ModelInfo info = Trainer(stress_runs(8, 1, 0.01), {.fast = true}).model().info();
  REQUIRE(info.derived.size() == 2);
  CHECK((info.derived[0].name == "S_von_mises" && info.derived[0].channel == 6));
}

}  // namespace ifc::testing
