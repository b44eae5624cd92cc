#include "simulators/bracket.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>

#include "numerics/random.hpp"
#include "simulators/fields.hpp"

namespace sim = ifc::simulators;

namespace {

std::vector<sim::Element> full_square(std::size_t n) {
  std::vector<sim::Element> elements;
  for (std::size_t i = 0; i < n * n; ++i) elements.push_back(sim::grid_element(i / n, i % n, n));
  return elements;
}

std::vector<double> random_densities(std::size_t count) {
  ifc::Random random(3);
  std::vector<double> densities(count);
  for (double& density : densities) density = random.uniform(0.2, 1);
  return densities;
}

}  // namespace

TEST_CASE("the elements pass the patch test: a uniform stress gives the exact displacements") {
  const std::size_t n = GENERATE(1, 4, 23);
  constexpr double nu = 0.3, sxx = 2, syy = -1, sxy = 0.7;
  const auto node = [n](std::size_t x, std::size_t y) { return 2 * ((n - y) * (n + 1) + x); };
  std::vector<double> load(2 * (n + 1) * (n + 1));
  for (std::size_t i = 0; i <= n; ++i) {
    for (const std::size_t side : {std::size_t{0}, n}) {
      const double outward = (side == 0 ? -1 : 1) * (i == 0 || i == n ? 0.5 : 1);
      load[node(side, i)] += outward * sxx;
      load[node(side, i) + 1] += outward * sxy;
      load[node(i, side)] += outward * sxy;
      load[node(i, side) + 1] += outward * syy;
    }
  }
  std::vector<bool> fixed(load.size());
  fixed[node(0, 0)] = fixed[node(0, 0) + 1] = fixed[node(n, 0) + 1] = true;
  std::vector<double> u(load.size());
  sim::FrontalSolver(full_square(n), sim::plane_stress_stiffness(nu), fixed)
      .solve(std::vector<double>(n * n, 1), load, u);

  double squares = 0;
  for (std::size_t i = 0; i <= n; ++i) {
    for (std::size_t j = 0; j <= n; ++j) {
      const auto x = static_cast<double>(i), y = static_cast<double>(j);
      squares += std::pow(u[node(i, j)] - (sxx - nu * syy) * x - 2 * (1 + nu) * sxy * y, 2) +
                 std::pow(u[node(i, j) + 1] - (syy - nu * sxx) * y, 2);
    }
  }
  CHECK(std::sqrt(squares) < 1e-8);
}

TEST_CASE("the element's bending stiffness is the textbook's") {
  // A uniform strain does not exercise it, so the patch test cannot tell.
  CHECK(sim::plane_stress_stiffness(0.3)[0][0] == Approx((0.5 - 0.3 / 6) / (1 - 0.09)));
}

TEST_CASE("leaving out the empty quadrant does not change the bracket's compliance") {
  const std::size_t n = GENERATE(20, 27);
  sim::Bracket bracket(n, 4, 0.6);
  const std::vector<double> densities = random_densities(bracket.elements().size());
  std::vector<double> sensitivities(densities.size());
  const double compliance = bracket.compliance(densities, sensitivities);

  std::vector<double> moduli(n * n, 2e-9);
  for (std::size_t e = 0; e < densities.size(); ++e) {
    const sim::Element& element = bracket.elements()[e];
    moduli[element.row * n + element.col] = std::pow(densities[e], 3);
  }
  std::vector<double> load(2 * (n + 1) * (n + 1)), u(load.size());
  load[2 * ((n / 2 + 4) * (n + 1) + n)] = std::sin(0.6);
  load[2 * ((n / 2 + 4) * (n + 1) + n) + 1] = -std::cos(0.6);
  std::vector<bool> fixed(load.size());
  std::fill_n(fixed.begin(), 2 * (n + 1), true);
  sim::FrontalSolver(full_square(n), sim::plane_stress_stiffness(0.3), fixed)
      .solve(moduli, load, u);
  CHECK(compliance ==
        Approx(std::inner_product(u.begin(), u.end(), load.begin(), 0.0)).epsilon(1e-5));
}

TEST_CASE("the bracket's sensitivities match finite differences") {
  sim::Bracket bracket(12, 3, 0.8);
  std::vector<double> densities = random_densities(bracket.elements().size());
  std::vector<double> sensitivities(densities.size()), unused(densities.size());
  bracket.compliance(densities, sensitivities);
  constexpr double step = 1e-4;
  for (std::size_t e = 0; e < densities.size(); ++e) {
    CAPTURE(e);
    densities[e] += step;
    const double above = bracket.compliance(densities, unused);
    densities[e] -= 2 * step;
    const double below = bracket.compliance(densities, unused);
    densities[e] += step;
    CHECK(sensitivities[e] == Approx((above - below) / (2 * step)).epsilon(1e-5).margin(1e-5));
  }
}

TEST_CASE("topopt spends its volume on a design much stiffer than a uniform one") {
  constexpr std::size_t n = 30;
  const std::vector<double> field = solve_once("topopt", {0.4, 0.2}, n);
  CHECK(std::accumulate(field.begin(), field.end(), 0.0) / (n * n) == Approx(0.4).epsilon(0.002));
  CHECK(field.back() == 0.001);
  CHECK(*std::min_element(field.begin(), field.end()) >= 0);
  CHECK(*std::max_element(field.begin(), field.end()) == 1);

  sim::Bracket bracket(n, 6, 0.1 * std::acos(-1.0));
  std::vector<double> design;
  for (const sim::Element& e : bracket.elements())
    design.push_back(field[(n - 1 - e.row) * n + e.col]);
  std::vector<double> unused(design.size());
  const std::vector<double> uniform(design.size(), 0.4 / 0.75);
  CHECK(bracket.compliance(design, unused) < 0.3 * bracket.compliance(uniform, unused));
}
