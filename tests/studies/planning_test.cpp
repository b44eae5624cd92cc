#include <algorithm>
#include <catch2/catch.hpp>
#include <map>

#include "formulas.hpp"
#include "ifc/design.hpp"

namespace ifc::testing {
namespace {

using Reals = std::vector<double>;

std::map<double, Reals> inputs_by_label(const Design& design) {
  std::map<double, Reals> levels;
  for (const PlannedRun& run : design.runs)
    levels[run.label].insert(levels[run.label].end(), run.x.begin(), run.x.end());
  return levels;
}

}  // namespace

TEST_CASE("A plan is nested, spends its budget and fills its ranges") {
  const Design design =
      plan({.ranges = {"load=1..5", "rate=0.01..100 log"}, .mesh = {64, 16, 32}, .budget = 12});
  auto levels = inputs_by_label(design);
  CHECK((design.cost <= 12 && design.cost > 11.9));
  CHECK((levels[16].size() > levels[32].size() && levels[32].size() > levels[64].size()));
  CHECK(std::equal(levels[32].begin(), levels[32].end(), levels[16].begin()));
  CHECK(std::equal(levels[64].begin(), levels[64].end(), levels[32].begin()));
  std::map<std::pair<bool, bool>, double> quarters;
  for (std::size_t at = 0; at < levels[16].size(); at += 2)
    quarters[{levels[16][at] < 3, levels[16][at + 1] < 1}] += 2;
  REQUIRE(quarters.size() == 4);
  for (const auto& [quarter, numbers] : quarters)
    CHECK(numbers / static_cast<double>(levels[16].size()) == Approx(0.25).margin(0.06));
}

TEST_CASE("A plan that cannot be made says why") {
  using Catch::Contains;
  CHECK_THROWS_WITH(plan({.ranges = {"a=0..1"}, .mesh = {8, 16}, .budget = 1}),
                    Contains("too small"));
  CHECK_THROWS_WITH(plan({.ranges = {"a=0..1 log"}, .mesh = {8}, .budget = 9}),
                    Contains("positive"));
  CHECK_THROWS_WITH(plan({.ranges = {"a=0..1"}, .fidelity = {0, 1}, .budget = 9}),
                    Contains("give the costs"));
  CHECK_THROWS_WITH(plan({.ranges = {"a=0..1"}, .mesh = {8, 16}, .runs = {5}}),
                    Contains("2 levels"));
}

TEST_CASE("Suggested runs remove more error than random ones of the same cost") {
  constexpr int kDesigns = 4;
  const auto error = [](const Dataset& runs) {
    return error_at(train(runs, {.fast = true}), smooth_line, 48).relative;
  };
  double gain = 1;
  for (int seed = 0; seed < kDesigns; ++seed) {
    const Reals x = random_inputs(40, 3, seed);
    Dataset dataset = study_on(smooth_line, {{12, 20}, {24, 8}, {48, 3}}, x).train;
    const Design design =
        suggest(train(dataset, {.fast = true}), dataset,
                {.ranges = {"x1=0..1", "x2=0..1", "x3=0..1"}, .costs = {1, 2, 4}, .budget = 48});
    CHECK((design.cost <= 48 && design.cost > 47));
    CHECK(std::is_sorted(design.runs.rbegin(), design.runs.rend(),
                         [](const auto& a, const auto& b) { return a.error_left < b.error_left; }));
    for (const auto& [mesh, own] : inputs_by_label(design))
      dataset.levels.push_back(solved(smooth_line, mesh, own));
    gain *= error(study_on(smooth_line, {{12, 40}, {24, 16}, {48, 6}}, x).train) / error(dataset);
  }
  CHECK(std::pow(gain, 1.0 / kDesigns) > 1.5);
}

TEST_CASE("Suggestions follow the recorded costs, and go where there are no runs") {
  Reals x = random_inputs(30, 3, 1);
  for (std::size_t at = 0; at < x.size(); at += 3) x[at] *= 0.4;
  Dataset dataset = study_on(smooth_line, {{12, 30}, {48, 6}}, x).train;
  const Model model = train(dataset, {.fast = true});
  const auto first_run = [&](double fine_cost) {
    dataset.costs = {{12, 1}, {48, fine_cost}};
    return suggest(model, dataset, {.ranges = {"x1=0..1"}, .count = 1}).runs.at(0);
  };
  CHECK(first_run(1).label == 48);
  CHECK(first_run(1000).label == 12);
  CHECK(first_run(1000).x[0] > 0.7);
}

}  // namespace ifc::testing
