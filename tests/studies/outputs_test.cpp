// Outputs of unlike sizes, and several at once.

#include <algorithm>
#include <catch2/catch.hpp>

#include "studies/formulas.hpp"
#include "support/allocations.hpp"

namespace ifc::testing {
namespace {

TEST_CASE("over six decades, small runs are as good as large ones") {
  const Solver solver = [](Inputs x, double mesh) {
    std::vector<double> y = smooth_line(x, mesh);
    for (double& value : y) value *= std::pow(1e6, x[1]);
    return y;
  };
  const Study study = random_study(solver);
  const Model model = Model::load(train(study.train).save());
  CHECK(warnings_of(model).empty());
  for (std::size_t run = 0; run < 100; ++run) {
    CHECK(evaluate(model, {{with_rows(study.test.levels[0], {run})}})[0].overall.relative < 0.01);
  }
}

TEST_CASE("outputs keep their stated bounds on any grid and mesh, and only those") {
  const double sign = GENERATE(1, -1);
  const Solver solver = [&](Inputs x, double mesh) {
    return line_of(static_cast<std::size_t>(mesh),
                   [&](double z) { return sign * std::max(swell(x, z) - 2, 0.0); });
  };
  Study study = random_study(solver);
  const std::vector<double>& x = study.test.levels[0].x;
  const std::vector<double> free = predict(train(study.train, {.fast = true}), x);
  CHECK(std::any_of(free.begin(), free.end(), [&](double value) { return sign * value < 0; }));

  ChannelBounds& bounds = study.train.bounds.emplace_back();
  (sign > 0 ? bounds.low : bounds.high) = 0;
  const Model model = Model::load(train(study.train, {.fast = true}).save());
  for (const std::size_t nodes : {48, 7, 100}) {
    Workspace workspace(model, Grid{{nodes}});
    std::vector<float> y(100 * nodes);
    workspace.predict(x, 30, y);
    CHECK(std::all_of(y.begin(), y.end(), [&](float value) { return sign * value >= 0; }));
    CHECK(std::any_of(y.begin(), y.end(), [&](float value) { return sign * value > 0.3; }));
  }
}

TEST_CASE("channels that depend on different inputs are each as good as alone") {
  const auto channel = [](std::size_t c) {
    return [c](Inputs x, double mesh) {
      return line_of(16, [&](double z) {
        return std::sin(5 * x[2 * c] + 2 * z) * std::exp(z * x[2 * c + 1]) + z / (mesh * mesh);
      });
    };
  };
  const Solver both = [&](Inputs x, double mesh) {
    std::vector<double> y = channel(0)(x, mesh);
    for (const double value : channel(1)(x, mesh)) y.push_back(1e6 * value);
    return y;
  };
  const Plan plan{{8, 70}, {16, 10}};
  Study study = random_study(both, plan, 4, 2);
  study.train.channels = study.test.channels = {"a", "b"};
  const Model model = Model::load(train(study.train).save());
  CHECK_THAT(model.info().made_of.front(), Catch::StartsWith("a: "));
  for (std::size_t c = 0; c < 2; ++c) {
    CHECK(evaluate(model, study.test)[0].channels[c].relative <
          2 * test_error(random_study(channel(c), plan, 4)).relative + 1e-6);
  }
  Workspace workspace(model);
  std::vector<double> y(100 * workspace.field_size()), deviation = y;
  CHECK(count_allocations([&] { workspace.predict(study.test.levels[0].x, 12, y, deviation); }) ==
        0);
}

TEST_CASE("unnamed outputs of unlike size are each fitted, in a short list or a long one") {
  const std::size_t each = GENERATE(1, 10);
  const Solver solver = [&](Inputs x, double mesh) {
    std::vector<double> y =
        line_of(each, [&](double z) { return 1e5 * (1 + z + x[0] + 1 / mesh); });
    for (const double value : line_of(each, [&](double z) { return std::sin(4 * x[1] + z); }))
      y.push_back(1e-4 * value);
    return y;
  };
  const Study study = random_study(solver, {{8, 30}, {32, 8}});
  const std::vector<double> y =
      predict(Model::load(train(study.train).save()), study.test.levels[0].x);
  const std::vector<double>& truth = std::get<0>(study.test.levels[0].y);
  for (std::size_t j = 2 * each - 1; j < y.size(); j += 2 * each)
    CHECK(y[j] == Approx(truth[j]).margin(1e-7));
}

TEST_CASE("a few probes get the values and deviations of the whole field") {
  const Model model = train(random_study(smooth_line).train, {.fast = true});
  const std::vector<double> x{0.2, 0.9, 0.4};
  std::vector<double> field(48), spread(48), probes(2), deviations(2);
  Workspace(model).predict(x, 30, field, spread);
  Workspace(model, Grid{{2}, {along(5, 48), along(40, 48)}}).predict(x, 30, probes, deviations);
  CHECK(probes[1] == Approx(field[40]).epsilon(1e-6));
  CHECK(deviations[0] == Approx(spread[5]).epsilon(1e-4));
}

}  // namespace
}  // namespace ifc::testing
