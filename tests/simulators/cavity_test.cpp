#include "simulators/cavity.hpp"

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <cmath>

#include "simulators/fields.hpp"

namespace {

/// The same scheme as the textbook writes it: ghost cells, and relaxation for the three solves.
/// Cells count from 1; u(i, j) is on the right of cell (i, j) and v(i, j) on its top.
struct PlainCavity {
  std::size_t n;
  double reynolds, dt;
  ifc::simulators::WallSpeeds walls;
  ifc::Matrix<> u{n + 2, n + 2}, v = u, p = u;

  void set_ghosts() {
    for (std::size_t i = 0; i <= n; ++i) {
      u(i, 0) = 2 * walls.bottom - u(i, 1);
      u(i, n + 1) = 2 * walls.top - u(i, n);
      v(0, i) = 2 * walls.left - v(1, i);
      v(n + 1, i) = 2 * walls.right - v(n, i);
    }
  }

  template <class Body>
  void each(std::size_t rows, std::size_t cols, Body body) {
    for (std::size_t i = 1; i <= rows; ++i) {
      for (std::size_t j = 1; j <= cols; ++j) body(i, j);
    }
  }

  static double around(const ifc::Matrix<>& a, std::size_t i, std::size_t j) {
    return a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1);
  }

  void step() {
    const double h = 1 / static_cast<double>(n);
    double fastest = 0;
    each(n, n, [&](auto i, auto j) {
      fastest = std::max({fastest, std::abs(u(i, j)), std::abs(v(i, j))});
    });
    const double gamma = std::min(1.2 * dt * fastest / h, 1.0);
    const auto flux = [&](double speed, double a, double b) {
      return (speed * (a + b) - gamma * std::abs(speed) * (b - a)) / 2 * dt / h;
    };
    set_ghosts();
    ifc::Matrix<> moved_u = u, moved_v = v;
    each(n - 1, n, [&](auto i, auto j) {
      moved_u(i, j) -= flux((u(i, j) + u(i + 1, j)) / 2, u(i, j), u(i + 1, j)) -
                       flux((u(i - 1, j) + u(i, j)) / 2, u(i - 1, j), u(i, j)) +
                       flux((v(i, j) + v(i + 1, j)) / 2, u(i, j), u(i, j + 1)) -
                       flux((v(i, j - 1) + v(i + 1, j - 1)) / 2, u(i, j - 1), u(i, j));
      moved_v(j, i) -= flux((v(j, i) + v(j, i + 1)) / 2, v(j, i), v(j, i + 1)) -
                       flux((v(j, i - 1) + v(j, i)) / 2, v(j, i - 1), v(j, i)) +
                       flux((u(j, i) + u(j, i + 1)) / 2, v(j, i), v(j + 1, i)) -
                       flux((u(j - 1, i) + u(j - 1, i + 1)) / 2, v(j - 1, i), v(j, i));
    });
    const double a = dt / (reynolds * h * h);
    for (int sweep = 0; sweep < 20; ++sweep) {
      each(n - 1, n, [&](auto i, auto j) {
        u(i, j) = (moved_u(i, j) + a * around(u, i, j)) / (1 + 4 * a);
        v(j, i) = (moved_v(j, i) + a * around(v, j, i)) / (1 + 4 * a);
      });
      set_ghosts();
    }
    for (int sweep = 0; sweep < 400; ++sweep) {
      each(n, n, [&](auto i, auto j) {
        const double outflow = h * (u(i, j) - u(i - 1, j) + v(i, j) - v(i, j - 1));
        const int neighbours = (i > 1) + (i < n) + (j > 1) + (j < n);
        p(i, j) += 1.5 * ((around(p, i, j) - outflow) / neighbours - p(i, j));
      });
    }
    each(n - 1, n, [&](auto i, auto j) {
      u(i, j) -= (p(i + 1, j) - p(i, j)) / h;
      v(j, i) -= (p(j, i + 1) - p(j, i)) / h;
    });
  }
};

}  // namespace

TEST_CASE("the cavity's fast solver gives what the plain scheme gives") {
  const std::size_t n = GENERATE(6, 7);
  const ifc::simulators::WallSpeeds walls{5, -3, 2, 4};
  ifc::simulators::Cavity cavity(n, 50, walls, 0.01);
  PlainCavity plain{n, 50, 0.01, walls};
  for (int step = 0; step < 20; ++step) {
    cavity.step();
    plain.step();
  }
  std::vector<double> potential(n * n);
  cavity.potential(potential);
  plain.each(n, n, [&](auto i, auto j) {
    CHECK(cavity.u(i, j - 1) == Approx(plain.u(i, j)).epsilon(0).margin(1e-10));
    CHECK(cavity.v(i - 1, j) == Approx(plain.v(i, j)).epsilon(0).margin(1e-10));
    CHECK(potential[(i - 1) * n + j - 1] ==
          Approx(plain.p(i, j) - plain.p(1, 1)).epsilon(0).margin(1e-12));
  });
}

TEST_CASE("the one-lid cavity at Re = 100 has the published centreline velocities") {
  constexpr std::size_t n = 64;
  ifc::simulators::Cavity cavity(n, 100, {.top = 1}, 0.002);
  for (int step = 0; step < 10'000; ++step) cavity.step();

  // Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), tables I and II: position and velocity.
  const std::vector<std::array<double, 2>> u_along_y{
      {0.0547, -0.03717}, {0.1016, -0.06434}, {0.1719, -0.10150}, {0.2813, -0.15662},
      {0.4531, -0.21090}, {0.5, -0.20581},    {0.6172, -0.13641}, {0.7344, 0.00332},
      {0.8516, 0.23151},  {0.9531, 0.68717},  {0.9766, 0.84123}};
  const std::vector<std::array<double, 2>> v_along_x{
      {0.0625, 0.09233},  {0.0938, 0.12317},  {0.1563, 0.16077},  {0.2344, 0.17527},
      {0.5, 0.05454},     {0.8047, -0.24533}, {0.8594, -0.22445}, {0.9063, -0.16914},
      {0.9453, -0.10313}, {0.9688, -0.05906}};
  const auto check_line = [](const auto& table, auto value) {
    for (const auto& [where, published] : table) {
      const double cells = where * n - 0.5;
      const auto below = static_cast<std::size_t>(cells);
      const double ours = std::lerp(value(below), value(below + 1), cells - std::floor(cells));
      CAPTURE(where, published, ours);
      CHECK(std::abs(ours - published) < 0.01);
    }
  };
  check_line(u_along_y, [&](std::size_t j) { return cavity.u(n / 2, j); });
  check_line(v_along_x, [&](std::size_t i) { return cavity.v(i, n / 2); });
}

TEST_CASE("the cavity's flow has no divergence, and none crosses a wall") {
  constexpr std::size_t n = 24;
  ifc::simulators::Cavity cavity(n, 250, {5, 6, 4.6, 6.4}, 0.001);
  for (int step = 0; step < 500; ++step) cavity.step();
  double fault = 0;
  for (std::size_t i = 0; i < n; ++i) {
    fault = std::max({fault, std::abs(cavity.u(0, i)), std::abs(cavity.u(n, i)),
                      std::abs(cavity.v(i, 0)), std::abs(cavity.v(i, n))});
    for (std::size_t j = 0; j < n; ++j) {
      fault = std::max(fault, std::abs(cavity.u(i + 1, j) - cavity.u(i, j) + cavity.v(i, j + 1) -
                                       cavity.v(i, j)));
    }
  }
  CHECK(fault < 1e-12);
  CHECK(cavity.u(n / 2, n - 1) > 1);
}

TEST_CASE("the top wall drives the fluid into the last row's last cell") {
  const double rest = -1.0 / 9;
  const auto field = solve_once("navier-stokes", {0.1, 0.2, rest, rest, rest}, 12);
  CHECK(*std::max_element(field.begin() + 144, field.end()) == field.back());
  CHECK(field[144 + 11 * 12] < field[144 + 11]);  // It draws from the top left corner.
}

TEST_CASE("swapping the cavity's axes transposes its pressure") {
  constexpr std::size_t n = 12;
  const auto field = solve_once("navier-stokes", {0.1, 0.4, 0.45, 0.5, 0.6}, n);
  const auto mirrored = solve_once("navier-stokes", {0.1, 0.6, 0.5, 0.45, 0.4}, n);
  double fault = 0;
  for (std::size_t i = 0; i < n * n; ++i) {
    fault = std::max(fault, std::abs(field[n * n + i] - mirrored[n * n + i % n * n + i / n]));
  }
  CHECK(fault < 1e-12);
  CHECK(field[n * n] == 0);
  CHECK(field.back() > 1e-3);  // The walls drive the fluid into the top right corner.
}
