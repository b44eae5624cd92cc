#include "simulators/bracket.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"

namespace ifc::simulators {
namespace {

constexpr double kPoissonRatio = 0.3;
constexpr double kVoidModulus = 1e-9;

/// The empty quadrant is left out: at its density it has 2e-9 of the stiffness of a solid.
std::vector<Element> l_shape(std::size_t n) {
  std::vector<Element> elements;
  for (std::size_t row = 0; row < n; ++row) {
    const std::size_t width = row < n / 2 ? n - n / 2 : n;
    for (std::size_t col = 0; col < width; ++col) elements.push_back(grid_element(row, col, n));
  }
  return elements;
}

std::vector<bool> clamped_top(std::size_t n) {
  std::vector<bool> fixed(2 * (n + 1) * (n + 1));
  std::fill_n(fixed.begin(), 2 * (n + 1), true);
  return fixed;
}

}  // namespace

ElementMatrix plane_stress_stiffness(double poisson_ratio) {
  // The corners, in the order of grid_element(), and their shape functions' integrals.
  constexpr std::array<std::array<double, 2>, 4> corner{{{-1, 1}, {1, 1}, {-1, -1}, {1, -1}}};
  const double normal = 1 / (1 - poisson_ratio * poisson_ratio);
  const double shear = normal * (1 - poisson_ratio) / 2;
  ElementMatrix k{};
  for (std::size_t a = 0; a < 4; ++a) {
    for (std::size_t b = 0; b < 4; ++b) {
      const double same_x = corner[a][0] * corner[b][0];
      const double same_y = corner[a][1] * corner[b][1];
      const double xx = same_x * (3 + same_y) / 12;  // Of dNa/dx dNb/dx.
      const double yy = same_y * (3 + same_x) / 12;
      const double xy = corner[a][0] * corner[b][1] / 4;
      const double yx = corner[a][1] * corner[b][0] / 4;
      k[2 * a][2 * b] = normal * xx + shear * yy;
      k[2 * a + 1][2 * b + 1] = normal * yy + shear * xx;
      k[2 * a][2 * b + 1] = normal * poisson_ratio * xy + shear * yx;
      k[2 * a + 1][2 * b] = normal * poisson_ratio * yx + shear * xy;
    }
  }
  return k;
}

Element grid_element(std::size_t row, std::size_t col, std::size_t n) {
  const std::size_t top = 2 * (row * (n + 1) + col);
  const std::size_t bottom = top + 2 * (n + 1);
  return {row, col, {top, top + 1, top + 2, top + 3, bottom, bottom + 1, bottom + 2, bottom + 3}};
}

Bracket::Bracket(std::size_t n, std::size_t drop, double angle)
    : stiffness_(plane_stress_stiffness(kPoissonRatio)),
      elements_(l_shape(n)),
      solver_(elements_, stiffness_, clamped_top(n)),
      load_(2 * (n + 1) * (n + 1)),
      displacements_(load_.size()),
      moduli_(elements_.size()) {
  const std::size_t node = (n / 2 + drop) * (n + 1) + n;
  load_[2 * node] = std::sin(angle);
  load_[2 * node + 1] = -std::cos(angle);
}

double Bracket::compliance(std::span<const double> densities, std::span<double> sensitivities) {
  // SIMP with a penalty of three.
  std::transform(densities.begin(), densities.end(), moduli_.begin(), [](double density) {
    return kVoidModulus + (1 - kVoidModulus) * density * density * density;
  });
  solver_.solve(moduli_, load_, displacements_);
  for (std::size_t e = 0; e < elements_.size(); ++e) {
    std::array<double, kElementUnknowns> u{};
    std::array<double, kElementUnknowns> force{};
    for (std::size_t a = 0; a < u.size(); ++a) {
      u[a] = displacements_[elements_[e].unknowns[a]];
      for (std::size_t b = 0; b < u.size(); ++b) force[b] += u[a] * stiffness_[a][b];
    }
    double work = 0;
    for (std::size_t a = 0; a < u.size(); ++a) work += u[a] * force[a];
    // Rounding can make the work of an unstrained element slightly negative.
    sensitivities[e] = -3 * (1 - kVoidModulus) * densities[e] * densities[e] * std::max(work, 0.0);
  }
  return kernels::dot(load_, displacements_);
}

}  // namespace ifc::simulators
