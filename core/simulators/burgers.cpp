#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/message.hpp"
#include "kernels/matrix_view.hpp"
#include "simulators/solvers.hpp"

namespace ifc::simulators {
namespace {

/// The L2 projection of the initial state on n linear elements, at all n + 1 nodes.
std::vector<double> project_initial_state(std::size_t n) {
  // Half of the six-point Gauss-Legendre rule on [-1, 1].
  constexpr std::array points{0.2386191860831969, 0.6612093864662645, 0.9324695142031521};
  constexpr std::array weights{0.4679139345726910, 0.3607615730481386, 0.1713244923791704};
  std::vector<double> u(n + 1);
  for (std::size_t element = 0; element < n; ++element) {
    for (std::size_t q = 0; q < points.size(); ++q) {
      for (const double s : {(1 - points[q]) / 2, (1 + points[q]) / 2}) {
        const double z = (static_cast<double>(element) + s) / static_cast<double>(n);
        const double value = weights[q] / 2 * std::exp(-z / 2) * std::sin(std::numbers::pi * z);
        u[element] += value * (1 - s);
        u[element + 1] += value * s;
      }
    }
  }
  Tridiagonal mass(n - 1, 4.0 / 6, 1.0 / 6);
  mass.factor();
  mass.solve(std::span(u).subspan(1, n - 1));
  u.front() = u.back() = 0;
  return u;
}

/// Integrates M du/dt = f(u) by Shampine's fourth-order Rosenbrock method, whose one linear
/// system is tridiagonal. Vectors include the two end nodes, which stay zero.
class BurgersIntegrator {
 public:
  BurgersIntegrator(std::size_t elements, double reynolds)
      : n_(elements),
        mass_(1 / static_cast<double>(6 * elements)),
        viscosity_(static_cast<double>(elements) / reynolds),
        u_(project_initial_state(elements)),
        trial_(elements + 1),
        carried_(elements + 1),
        system_(elements - 1, 0, 0) {
    stages_.fill(trial_);
  }

  [[nodiscard]] const std::vector<double>& state() const { return u_; }

  void advance(double duration) {
    constexpr std::size_t max_steps = 200'000;
    while (duration > 0) {
      if (++steps_ > max_steps) fail("the solution blows up; use a finer mesh or a lower input");
      const double dt = duration / std::ceil(duration / step_);
      const double error = attempt(dt);
      if (error <= 1) {
        u_.swap(trial_);
        duration -= dt;
      }
      step_ = dt * (std::isnan(error) ? 0.2 : std::clamp(0.9 * std::pow(error, -0.25), 0.2, 3.0));
    }
  }

 private:
  static constexpr std::size_t stage_count = 4;
  using Weights = std::array<double, stage_count>;

  /// Leaves the next state in trial_, and returns its error over the tolerance.
  double attempt(double dt) {
    constexpr double tolerance = 2e-8;
    constexpr std::array<Weights, stage_count> shift{
        {{}, {2}, {48.0 / 25, 6.0 / 25}, {48.0 / 25, 6.0 / 25}}};
    constexpr std::array<Weights, stage_count> carry{
        {{}, {-8}, {372.0 / 25, 12.0 / 5}, {-112.0 / 125, -54.0 / 125, -2.0 / 5}}};
    constexpr Weights solution{19.0 / 9, 0.5, 25.0 / 108, 125.0 / 108};
    constexpr Weights estimate{17.0 / 54, 7.0 / 36, 0, 125.0 / 108};

    factor_system(dt);
    for (std::size_t s = 0; s < stage_count; ++s) {
      trial_ = u_;
      add_stages(shift[s], s, trial_);
      std::fill(carried_.begin(), carried_.end(), 0.0);
      add_stages(carry[s], s, carried_);
      solve_stage(dt, stages_[s]);
    }
    trial_ = u_;
    add_stages(solution, stage_count, trial_);
    std::fill(carried_.begin(), carried_.end(), 0.0);
    add_stages(estimate, stage_count, carried_);
    double squares = 0;
    for (const double error : carried_) squares += error * error;
    return std::sqrt(squares) / tolerance;
  }

  /// 2 M / dt - df/du
  void factor_system(double dt) {
    const double inertia = 2 * mass_ / dt;
    for (std::size_t i = 1; i < n_; ++i) {
      system_.lower[i - 1] = inertia - viscosity_ - u_[i - 1] / 2;
      system_.diagonal[i - 1] = 4 * inertia + 2 * viscosity_;
      system_.upper[i - 1] = inertia - viscosity_ + u_[i + 1] / 2;
    }
    system_.factor();
  }

  /// The right-hand side is f(trial) + M carried / dt.
  void solve_stage(double dt, std::vector<double>& stage) const {
    const std::vector<double>& u = trial_;
    const double inertia = mass_ / dt;
    for (std::size_t i = 1; i < n_; ++i) {
      stage[i] = (u[i - 1] * u[i - 1] - u[i + 1] * u[i + 1]) / 4 +
                 viscosity_ * (u[i - 1] - 2 * u[i] + u[i + 1]) +
                 inertia * (carried_[i - 1] + 4 * carried_[i] + carried_[i + 1]);
    }
    system_.solve(std::span(stage).subspan(1, n_ - 1));
  }

  void add_stages(const Weights& weights, std::size_t count, std::vector<double>& sum) const {
    for (std::size_t s = 0; s < count; ++s) {
      const double weight = weights[s];
      for (std::size_t i = 1; i < n_; ++i) sum[i] += weight * stages_[s][i];
    }
  }

  std::size_t n_;
  double mass_;       // h / 6
  double viscosity_;  // 1 / (h Re)
  double step_ = 1e-3;
  std::size_t steps_ = 0;
  std::vector<double> u_;
  std::vector<double> trial_;
  std::vector<double> carried_;
  std::array<std::vector<double>, stage_count> stages_;
  Tridiagonal system_;
};

}  // namespace

void solve_burgers(std::span<const double> x, std::size_t n, std::span<double> field) {
  constexpr double end_time = 3;
  const double reynolds = 10 + 500 * x[0];
  if (reynolds <= 0) fail("the Reynolds number 10 + 500 x is ", reynolds, ", but must be positive");

  std::vector<double> values((n + 1) * (n + 1));
  const View path{values.data(), n + 1, n + 1};  // (time, space)
  BurgersIntegrator integrator(n, reynolds);
  for (std::size_t time = 0; time <= n; ++time) {
    if (time > 0) integrator.advance(end_time / static_cast<double>(n));
    std::copy_n(integrator.state().begin(), n + 1, path.row(time));
  }

  // Point i of n lies i / (n - 1) of the way from node i to node i + 1.
  for (std::size_t i = 0; i < n; ++i) {
    const double s = static_cast<double>(i) / static_cast<double>(n - 1);
    for (std::size_t time = 0; time < n; ++time) {
      const double t = static_cast<double>(time) / static_cast<double>(n - 1);
      field[i * n + time] = (1 - t) * ((1 - s) * path(time, i) + s * path(time, i + 1)) +
                            t * ((1 - s) * path(time + 1, i) + s * path(time + 1, i + 1));
    }
  }
}

}  // namespace ifc::simulators
