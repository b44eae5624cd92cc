#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>

#include "ifc/evaluate.hpp"
#include "ifc/train.hpp"
#include "model/model_parts.hpp"
#include "numerics/random.hpp"

namespace {

/// A narrow bump at a place that the first input gives, in a unit that is `drift` times larger at
/// mesh 40 than at mesh 80. The second input tilts it.
ifc::Level bump_runs(double mesh, std::size_t runs, double drift, std::uint64_t seed) {
  constexpr std::size_t kNodes = 100;
  ifc::Random random(seed);
  std::vector<double> x, y;
  for (std::size_t run = 0; run < runs; ++run) {
    x.insert(x.end(), {random.uniform(0.1, 0.6), random.uniform(-1, 1)});
    const double centre = x[2 * run] * (1 + (drift - 1) * (80 / mesh - 1));
    for (std::size_t j = 0; j < kNodes; ++j) {
      const double offset = (static_cast<double>(j) / kNodes - centre) / 0.03;
      y.push_back(std::exp(-offset * offset) * (1 + x.back() * offset));
    }
  }
  return {mesh, runs, x, y, {{kNodes}}};
}

ifc::Model fit_bumps(double drift, bool aligned) {
  return ifc::train(
      {{bump_runs(40, 120, drift, 1), bump_runs(56, 60, drift, 1), bump_runs(80, 10, drift, 1)}},
      {.fast = true, .ingredients = {.aligned_inputs = aligned}});
}

}  // namespace

TEST_CASE("an input that is counted in elements is aligned across meshes") {
  const ifc::Dataset truth{{bump_runs(64, 50, 1.4, 2), bump_runs(80, 50, 1.4, 2)}};
  const auto aligned = ifc::evaluate(ifc::Model::load(fit_bumps(1.4, true).save()), truth);
  const auto plain = ifc::evaluate(fit_bumps(1.4, false), truth);
  for (std::size_t level = 0; level < 2; ++level) {
    CHECK(aligned[level].overall.relative < 0.5 * plain[level].overall.relative);
  }
}

TEST_CASE("inputs that mean the same at every mesh are left alone") {
  const ifc::Model model = fit_bumps(1, true);
  for (const double rate : model.parts().encoding.drift.rates.values()) CHECK(rate == 0);
}
