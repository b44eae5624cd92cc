#include "data/follow_runs.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <functional>

#include "data/input_sampler.hpp"
#include "numerics/random.hpp"

namespace ifc {
namespace {

using Site = std::vector<double>;
using Draw = std::function<Site(Random&)>;

Dataset pending_at(const std::vector<Site>& sites) {
  Dataset dataset;
  for (const Site& site : sites) dataset.pending.push_back({8, site});
  return dataset;
}

Dataset drawn(const Draw& draw, std::size_t count = 60, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<Site> sites(count);
  for (Site& site : sites) site = draw(random);
  return pending_at(sites);
}

Site in_cube(Random& random) { return {random.uniform(), random.uniform(), random.uniform()}; }

Site in_triangle(Random& random) {
  const Site x = in_cube(random);
  return x[0] + x[1] < 1 ? x : in_triangle(random);
}

/// To three decimals, as a table has them.
Site mixture(Random& random) {
  Site x = in_cube(random);
  const double sum = std::log(x[0] * x[1] * x[2]);
  for (double& part : x) part = std::round(1000 * std::log(part) / sum) / 1000;
  return x;
}

double most_of(const Dataset& dataset, const std::function<double(const double*)>& measure) {
  const Matrix<double> x = InputSampler(follow_runs(dataset).space).sample(500, 0);
  double most = -HUGE_VAL;
  for (std::size_t n = 0; n < x.rows(); ++n) most = std::max(most, measure(&x(n, 0)));
  return most;
}

bool is_plain_box(const StudyInputs& study) {
  const std::vector<InputInfo>& inputs = study.space.inputs;
  return study.region.empty() && std::all_of(inputs.begin(), inputs.end(), [](const auto& input) {
           return input.kind == InputKind::real && !input.logarithmic;
         });
}

}  // namespace

TEST_CASE("Whole and logarithmic inputs are found, and named in a note") {
  const StudyInputs study = follow_runs(drawn([](Random& random) -> Site {
    const Site x = in_cube(random);
    return {2 + std::floor(5 * x[0]), std::pow(1e4, x[1]), 1 + 99 * x[2]};
  }));
  const std::vector<InputInfo>& inputs = study.space.inputs;
  CHECK((inputs[0].kind == InputKind::whole && !inputs[0].logarithmic));
  CHECK((inputs[1].kind == InputKind::real && inputs[1].logarithmic));
  CHECK((inputs[2].kind == InputKind::real && !inputs[2].logarithmic));
  CHECK(study.notes.size() == 2);
  CHECK(follow_runs(pending_at({{1}, {2}, {5}, {10}, {20}})).space.inputs[0].logarithmic);
}

TEST_CASE("Samples keep to the region that the runs fill, unless that is lifted") {
  const auto corner = [](const double* x) { return x[0] + x[1]; };
  Dataset triangle = drawn(in_triangle);
  CHECK(most_of(triangle, corner) == Approx(1).margin(0.1));
  triangle.where = {"anywhere"};
  CHECK(most_of(triangle, corner) > 1.5);
  const auto excess = [](const double* x) { return std::abs(x[0] + x[1] + x[2] - 1); };
  CHECK(most_of(drawn(mixture), excess) < 1e-9);
  CHECK_FALSE(follow_runs(drawn(mixture)).space.inputs[0].logarithmic);
}

TEST_CASE("Valid designs that only resemble a region or a kind stay a box of real numbers") {
  const Draw bell = [](Random& random) -> Site {
    return {10 + random.normal(), 10 + random.normal(), 10 + random.normal()};
  };
  const Draw rounded = [](Random& random) -> Site {
    return {std::round(2000 + 6000 * random.uniform()), random.uniform()};
  };
  int guessed = 0;
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    for (const Draw& draw : {Draw(in_cube), bell, rounded}) {
      for (const std::size_t count : {5, 12, 60})
        guessed += is_plain_box(follow_runs(drawn(draw, count, seed))) ? 0 : 1;
    }
  }
  CHECK(guessed <= 1);

  std::vector<Site> sweep, factorial;
  for (std::size_t i = 0; i < 3; ++i) {
    for (int k = 0; k < 9; ++k) sweep.emplace_back(3, 0.5)[i] = 0.1 + 0.1 * k;
    for (int k = 0; k < 3; ++k) factorial.push_back({static_cast<double>(i) - 1, k - 1.0});
  }
  CHECK(is_plain_box(follow_runs(pending_at(sweep))));
  CHECK(is_plain_box(follow_runs(pending_at(factorial))));
}

TEST_CASE("What is stated beats what the runs suggest, unless they contradict it") {
  Dataset dataset = pending_at({{1}, {10}, {100}, {1000}});
  dataset.ranges = {{.name = "x1", .stated = {1, 1000}}};
  CHECK(is_plain_box(follow_runs(dataset)));
  dataset.ranges[0].kind = InputKind::whole;
  dataset.pending[0].x = {1.5};
  CHECK_THROWS_WITH(follow_runs(dataset), Catch::Contains("as whole, but a run has 1.5"));
  dataset.ranges[0].name = "y";
  CHECK_THROWS_WITH(follow_runs(dataset), Catch::Contains("the inputs are"));
}

}  // namespace ifc
