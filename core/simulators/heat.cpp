#include <algorithm>
#include <vector>

#include "base/message.hpp"
#include "simulators/solvers.hpp"

namespace ifc::simulators {

void solve_heat(std::span<const double> x, std::size_t n, std::span<double> field) {
  const double left_slope = x[0];
  const double right_slope = x[1];
  const double diffusivity = x[2];
  if (diffusivity < 0) fail("the diffusivity is ", diffusivity, ", but cannot be negative");

  // Backward Euler with a time step of h; mirrored ghost nodes carry the end slopes.
  const double h = 1 / static_cast<double>(n - 1);
  const double ratio = diffusivity / h;
  Tridiagonal step(n, 1 + 2 * ratio, -ratio);
  step.upper.front() = step.lower.back() = -2 * ratio;
  step.factor();

  std::vector<double> u(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double position = static_cast<double>(i) * h;
    u[i] = position >= 0.25 && position <= 0.75 ? 1 : 0;
  }
  for (std::size_t time = 0; time < n; ++time) {
    u.front() -= 2 * diffusivity * left_slope;
    u.back() += 2 * diffusivity * right_slope;
    step.solve(u);
    std::copy(u.begin(), u.end(), &field[time * n]);
  }
}

}  // namespace ifc::simulators
