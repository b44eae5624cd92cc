#include "simulators/cavity.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "kernels/kernels.hpp"
#include "simulators/solvers.hpp"
#include "simulators/wide_loops.hpp"

namespace ifc::simulators {
namespace {

/// result = w - dt div(velocity w) for one component w. `along` is the step in memory along w's
/// own direction, and `across` along the other component's. Nothing crosses a wall, because the
/// normal velocity there is zero, so the values beyond it never count.
IFC_WIDE_LOOPS void convect_component(const double* w, const double* other, std::ptrdiff_t along,
                                      std::ptrdiff_t across, double courant, double upwind,
                                      std::span<double> result) {
  // Four times the flux between two values, given twice the velocity that carries it.
  const auto flux = [upwind](double carrier, double behind, double ahead) {
    return carrier * (behind + ahead) - upwind * std::abs(carrier) * (ahead - behind);
  };
  double* __restrict out = result.data();
  const auto count = static_cast<std::ptrdiff_t>(result.size());
  for (std::ptrdiff_t c = 0; c < count; ++c) {
    const double outflow =
        flux(w[c] + w[c + along], w[c], w[c + along]) -
        flux(w[c - along] + w[c], w[c - along], w[c]) +
        flux(other[c + across] + other[c + across - along], w[c], w[c + across]) -
        flux(other[c] + other[c - along], w[c - across], w[c]);
    out[c] = w[c] - courant / 4 * outflow;
  }
}

/// Minus the divergence, wave by wave. u has a row for each wall.
IFC_WIDE_LOOPS void gather_inflow(ConstView u, ConstView v, const double* slopes, View inflow) {
  for (std::size_t i = 0; i < v.rows; ++i) {
    double* __restrict row = inflow.row(i);
    for (std::size_t k = 0; k < v.cols; ++k) row[k] = u(i, k) - u(i + 1, k) - slopes[k] * v(i, k);
  }
}

IFC_WIDE_LOOPS void subtract_gradient(ConstView potential, const double* slopes, View v) {
  for (std::size_t i = 0; i < v.rows; ++i) {
    double* __restrict row = v.row(i);
    for (std::size_t k = 0; k < v.cols; ++k) row[k] += slopes[k] * potential(i, k);
  }
}

/// A projected field has no divergence, so v determines u, from the left wall across. Also finds
/// the largest speed in each column.
IFC_WIDE_LOOPS void integrate_continuity(ConstView v, View u, double* __restrict speeds) {
  for (std::size_t j = 0; j < v.cols; ++j) speeds[j] = std::abs(v(v.rows - 1, j));
  for (std::size_t i = 0; i + 1 < v.rows; ++i) {
    double* __restrict next = u.row(i + 1);
    for (std::size_t j = 0; j < v.cols; ++j) {
      const double value = u(i, j) + v(i, j) - v(i, j + 1);
      const double speed = std::max(std::abs(value), std::abs(v(i, j)));
      next[j] = value;
      speeds[j] = speed > speeds[j] ? speed : speeds[j];
    }
  }
}

}  // namespace

Cavity::Cavity(std::size_t n, double reynolds, const WallSpeeds& walls, double time_step)
    : n_(n),
      walls_(walls),
      courant_(time_step * static_cast<double>(n)),
      diffusion_(courant_ * static_cast<double>(n) / reynolds),
      u_waves_(n, Ends::zero_at_face),
      v_waves_(n - 1, Ends::zero_at_node),
      potential_waves_(n, Ends::zero_slope),
      u_to_potential_waves_(n, n),
      v_analysis_(n, n),
      v_synthesis_(n, n),
      u_solver_(n - 1, Ends::zero_at_node, u_waves_.eigenvalues, 1 / diffusion_),
      v_solver_(n, Ends::zero_at_face, potential_waves_.eigenvalues, 1 / diffusion_),
      potential_solver_(n, Ends::zero_slope, potential_waves_.eigenvalues, 0),
      u_(n + 3, n),
      v_(n + 3, n),
      u_work_(n + 1, n),
      v_work_(n, n),
      u_amplitudes_(n - 1, n),
      v_amplitudes_(n, n),
      potential_amplitudes_(n, n),
      column_speeds_(n) {
  kernels::multiply(u_waves_.synthesis, potential_waves_.analysis, u_to_potential_waves_);
  copy(v_waves_.analysis, v_analysis_.view().block(1, 1, n - 1, n - 1));
  copy(v_waves_.synthesis, v_synthesis_.view().block(1, 1, n - 1, n - 1));
  for (const double eigenvalue : potential_waves_.eigenvalues) {
    slopes_.push_back(std::sqrt(eigenvalue));
  }
}

void Cavity::step() {
  convect();
  diffuse();
  project();
  if (!(fastest_ * courant_ <= 1)) {
    fail("the flow crosses more than a cell in a time step; use a coarser mesh or slower walls");
  }
}

void Cavity::convect() {
  const double upwind = std::min(1.2 * courant_ * fastest_, 1.0);
  const auto row = static_cast<std::ptrdiff_t>(n_);
  convect_component(&u_(2, 0), &v_(2, 0), row, 1, courant_, upwind,
                    u_work_.values().subspan(n_, (n_ - 1) * n_));
  convect_component(&v_(1, 0), &u_(1, 0), 1, row, courant_, upwind, v_work_.values());
}

void Cavity::diffuse() {
  const View u = u_work_.view().row_range(1, n_ - 1);
  for (std::size_t i = 0; i + 1 < n_; ++i) {
    u(i, 0) += 2 * diffusion_ * walls_.bottom;
    u(i, n_ - 1) += 2 * diffusion_ * walls_.top;
    v_work_(0, i + 1) += 2 * diffusion_ * walls_.left;
    v_work_(n_ - 1, i + 1) += 2 * diffusion_ * walls_.right;
  }
  kernels::multiply(u, u_waves_.analysis, u_amplitudes_, {.alpha = 1 / diffusion_});
  u_solver_.solve(u_amplitudes_);
  kernels::multiply(v_work_, v_analysis_, v_amplitudes_, {.alpha = 1 / diffusion_});
  v_solver_.solve(v_amplitudes_);
}

void Cavity::project() {
  kernels::multiply(u_amplitudes_, u_to_potential_waves_, u_work_.view().row_range(1, n_ - 1));
  gather_inflow(u_work_, v_amplitudes_, slopes_.data(), potential_amplitudes_);
  potential_solver_.solve(potential_amplitudes_);
  subtract_gradient(potential_amplitudes_, slopes_.data(), v_amplitudes_);
  const View v = v_.view().row_range(1, n_);
  kernels::multiply(v_amplitudes_, v_synthesis_, v);
  integrate_continuity(v, u_.view().row_range(1, n_), column_speeds_.data());
  fastest_ = *std::max_element(column_speeds_.begin(), column_speeds_.end());
}

void Cavity::potential(std::span<double> field) const {
  kernels::multiply(potential_amplitudes_, potential_waves_.synthesis, View{field.data(), n_, n_},
                    {.alpha = 1 / static_cast<double>(n_)});
  const double corner = field[0];
  for (double& value : field) value -= corner;
}

void solve_navier_stokes(std::span<const double> x, std::size_t n, std::span<double> field) {
  constexpr double time_step = 0.001;
  constexpr std::size_t steps_between_snapshots = 5000;
  const double reynolds = 10 + 490 * x[0];
  if (reynolds <= 0) fail("the Reynolds number 10 + 490 x is ", reynolds, ", but must be positive");

  // The field's axes are (y, x), so solve the cavity's mirror image in its diagonal.
  const WallSpeeds mirrored{
      .top = 1 + 9 * x[4], .bottom = 1 + 9 * x[3], .left = 1 + 9 * x[2], .right = 1 + 9 * x[1]};
  Cavity cavity(n, reynolds, mirrored, time_step);
  for (std::size_t snapshot = 0; snapshot < 2; ++snapshot) {
    for (std::size_t i = 0; i < steps_between_snapshots; ++i) cavity.step();
    cavity.potential(field.subspan(snapshot * n * n, n * n));
  }
}

}  // namespace ifc::simulators
