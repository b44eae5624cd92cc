#include "simulators/bracket.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/message.hpp"
#include "kernels/kernels.hpp"
#include "simulators/solvers.hpp"
#include "simulators/wide_loops.hpp"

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

constexpr double kVolumeFraction = 0.4;
constexpr double kEmptyDensity = 1e-3;
constexpr double kMoveLimit = 0.2;
constexpr double kSettledChange = 0.01;
constexpr std::size_t kMaxDesignIterations = 300;

/// Averages density times sensitivity within a radius of 1.5 elements, with conical weights.
class SensitivityFilter {
 public:
  SensitivityFilter(const std::vector<Element>& elements, std::size_t n)
      : elements_(elements), padded_(n + 2, n + 2) {
    fill(padded_.view().block(1, 1, n, n), 1);
    for (const Element& element : elements) weight_sums_.push_back(weighted_sum(element));
    padded_.fill(0);
  }

  void apply(std::span<const double> densities, std::span<double> sensitivities) {
    for (std::size_t e = 0; e < elements_.size(); ++e) {
      padded_(elements_[e].row + 1, elements_[e].col + 1) = densities[e] * sensitivities[e];
    }
    for (std::size_t e = 0; e < elements_.size(); ++e) {
      sensitivities[e] =
          weighted_sum(elements_[e]) / (weight_sums_[e] * std::max(densities[e], kEmptyDensity));
    }
  }

 private:
  [[nodiscard]] double weighted_sum(const Element& element) const {
    const ConstView near = padded_.view().block(element.row, element.col, 3, 3);
    return 1.5 * near(1, 1) + 0.5 * (near(0, 1) + near(1, 0) + near(1, 2) + near(2, 1)) +
           (1.5 - std::numbers::sqrt2) * (near(0, 0) + near(0, 2) + near(2, 0) + near(2, 2));
  }

  const std::vector<Element>& elements_;
  Matrix<> padded_;
  std::vector<double> weight_sums_;
};

IFC_WIDE_LOOPS void limit_moves(const double* densities, const double* wanted, double scale,
                                std::span<double> next) {
  double* __restrict out = next.data();
  for (std::size_t e = 0; e < next.size(); ++e) {
    const double low = densities[e] - kMoveLimit;
    const double high = densities[e] + kMoveLimit;
    double value = scale * wanted[e];
    value = value > low ? value : low;
    value = value < high ? value : high;
    out[e] = value < 1 ? value : 1;
  }
}

/// The optimality-criteria update: each density times sqrt(-sensitivity / price), with the price
/// of material found by bisection so that the volume is met.
void update_densities(std::span<const double> densities, std::span<const double> sensitivities,
                      double volume, std::span<double> next) {
  std::vector<double> wanted(densities.size());
  const std::vector<double> ones(densities.size(), 1);
  for (std::size_t e = 0; e < wanted.size(); ++e) {
    wanted[e] = densities[e] * std::sqrt(-sensitivities[e]);
  }
  for (double low = 0, high = 1e9; high - low > 1e-3 * (high + low) && high > 1e-40;) {
    const double price = (low + high) / 2;
    limit_moves(densities.data(), wanted.data(), 1 / std::sqrt(price), next);
    (kernels::dot(next, ones) > volume ? low : high) = price;
  }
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

void solve_topopt(std::span<const double> x, std::size_t n, std::span<double> field) {
  // Below 50 elements the arm is less than 25 nodes deep, and the load moves in proportion.
  const std::size_t reach = std::min<std::size_t>(25, n / 2);
  const double drop = std::floor(static_cast<double>(reach) * x[0] + 0.5);
  const std::size_t depth = n - n / 2;
  if (drop < 0 || drop > static_cast<double>(depth)) {
    fail("a load position of ", x[0], " is off the bracket; use one from 0 to 1");
  }
  Bracket bracket(n, static_cast<std::size_t>(drop), x[1] * std::numbers::pi / 2);
  const std::vector<Element>& elements = bracket.elements();
  SensitivityFilter filter(elements, n);
  const double volume = kVolumeFraction * static_cast<double>(n * n) -
                        kEmptyDensity * static_cast<double>(n * n - elements.size());

  std::vector<double> densities(elements.size(), kVolumeFraction);
  std::vector<double> sensitivities(elements.size());
  std::vector<double> next(elements.size());
  double change = 1;
  for (std::size_t i = 0; i < kMaxDesignIterations && change > kSettledChange; ++i) {
    bracket.compliance(densities, sensitivities);
    filter.apply(densities, sensitivities);
    update_densities(densities, sensitivities, volume, next);
    change = 0;
    for (std::size_t e = 0; e < next.size(); ++e) {
      change = std::max(change, std::abs(next[e] - densities[e]));
    }
    densities.swap(next);
  }

  std::fill(field.begin(), field.end(), kEmptyDensity);
  for (std::size_t e = 0; e < elements.size(); ++e) {
    field[(n - 1 - elements[e].row) * n + elements[e].col] = densities[e];
  }
}

}  // namespace ifc::simulators
