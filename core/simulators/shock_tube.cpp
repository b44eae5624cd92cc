#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/message.hpp"
#include "simulators/solvers.hpp"

namespace ifc::simulators {
namespace {

constexpr double kHeatRatio = 1.4;
constexpr double kEndTime = 0.2;

/// Density, momentum and energy.
using GasState = std::array<double, 3>;

struct GasFlux {
  GasState flux;
  double fastest;  ///< Of its waves.

  explicit GasFlux(const GasState& state) {
    const auto [density, momentum, energy] = state;
    const double speed = momentum / density;
    const double pressure = (kHeatRatio - 1) * (energy - momentum * speed / 2);
    flux = {momentum, momentum * speed + pressure, (energy + pressure) * speed};
    fastest = std::abs(speed) + std::sqrt(kHeatRatio * pressure / density);
  }
};

/// One step by Rusanov's flux, for `ratio` = time step / cell size. Waves leave through the ends.
void advance_gas(std::vector<GasState>& states, double ratio) {
  GasFlux own(states[0]);
  GasState inflow = own.flux;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const GasState right = states[std::min(i + 1, states.size() - 1)];
    const GasFlux next(right);
    const double fastest = std::max(own.fastest, next.fastest);
    if (!(ratio * fastest < 1))
      fail("its waves outrun the time step; use inputs nearer to the task's ranges");
    for (std::size_t k = 0; k < inflow.size(); ++k) {
      const double outflow = (own.flux[k] + next.flux[k] - fastest * (right[k] - states[i][k])) / 2;
      states[i][k] -= ratio * (outflow - inflow[k]);
      inflow[k] = outflow;
    }
    own = next;
  }
}

}  // namespace

void solve_shock_tube(std::span<const double> x, std::size_t n, std::span<double> field) {
  const double pressure = x[0], density = x[1], diaphragm = x[2];
  if (!(pressure > 0 && density > 0)) fail("the pressure and the density must be positive");
  const auto cells = static_cast<double>(n - 1);
  std::vector<GasState> states(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double driven = std::clamp(static_cast<double>(i) - diaphragm * cells + 0.5, 0.0, 1.0);
    states[i] = {std::lerp(1.0, density, driven), 0,
                 std::lerp(pressure, 0.1, driven) / (kHeatRatio - 1)};
  }
  for (std::size_t time = 0; time < n; ++time) {
    for (std::size_t i = 0; i < n; ++i) field[time * n + i] = states[i][0];
    advance_gas(states, kEndTime);
  }
}

}  // namespace ifc::simulators
