#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "simulators/fields.hpp"

namespace {

constexpr double kPi = std::numbers::pi;

double position(std::size_t i, std::size_t n) {
  return static_cast<double>(i) / static_cast<double>(n - 1);
}

/// A parabola carries the end slopes, and a cosine series the rest.
double exact_heat(double left, double right, double diffusivity, double x, double t) {
  double u = 0.5 + left * (x - 0.5) + (right - left) * (x * x / 2 - 1.0 / 6 + diffusivity * t);
  for (int mode = 1; mode < 40; ++mode) {
    const double k = mode * kPi;
    const double box = 2 * (std::sin(0.75 * k) - std::sin(0.25 * k)) / k;
    const double parabola = 2 * (right * std::cos(k) - left) / (k * k);
    u += (box - parabola) * std::cos(k * x) * std::exp(-diffusivity * k * k * t);
  }
  return u;
}

/// Harmonic, one on the side y = 0 and zero on the others.
double exact_laplace(double x, double y) {
  double u = 0;
  for (int mode = 1; mode < 60; mode += 2) {
    const double k = mode * kPi;
    u += 4 / k * std::sin(k * x) * std::sinh(k * (1 - y)) / std::sinh(k);
  }
  return u;
}

/// The Cole-Hopf transform: u = -2 nu w' / w, where w obeys the heat equation.
double exact_burgers(double viscosity, double x, double t) {
  constexpr int points = 400;
  double w = 0;
  double slope = 0;
  for (int mode = 0; mode < 12; ++mode) {
    const double k = mode * kPi;
    double amplitude = 0;
    for (int i = 0; i < points; ++i) {
      const double z = (i + 0.5) / points;
      const double integral = -std::exp(-z / 2) *
                              (std::sin(kPi * z) / 2 + kPi * std::cos(kPi * z)) /
                              (0.25 + kPi * kPi);
      amplitude += std::exp(-integral / (2 * viscosity)) * std::cos(k * z);
    }
    amplitude *= (mode == 0 ? 1 : 2) * std::exp(-viscosity * k * k * t);
    w += amplitude * std::cos(k * x);
    slope -= amplitude * k * std::sin(k * x);
  }
  return -2 * viscosity * slope / w;
}

}  // namespace

TEST_CASE("heat converges to the series solution at first order") {
  const auto error = [](std::size_t n) {
    const std::vector<double> field = solve_once("heat", {0.3, -0.6, 0.05}, n);
    double largest = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double exact = exact_heat(0.3, -0.6, 0.05, position(i, n), position(n / 2 + 1, n));
      largest = std::max(largest, std::abs(field[n / 2 * n + i] - exact));
    }
    return largest;
  };
  // On these meshes the edges of the initial box fall halfway between nodes.
  CHECK(error(271) < 1e-3);
  CHECK(error(91) / error(271) == Approx(3).epsilon(0.1));
}

TEST_CASE("the shock tube reaches the states of Sod's problem, and keeps its mass") {
  constexpr std::size_t kNodes = 1601;
  const std::vector<double> field = solve_once("shock-tube", {1, 0.125, 0.5}, kNodes);
  const double* last = &field[(kNodes - 1) * kNodes];
  // At t = 0.2 the contact is at 0.685, and the shock at 0.850.
  CHECK(last[928] == Approx(0.42632).epsilon(0.005));
  CHECK(last[1248] == Approx(0.26557).epsilon(0.005));
  CHECK(last[1344] > 0.25);
  CHECK(last[1380] < 0.13);
  CHECK(std::reduce(last, last + kNodes) == Approx(std::reduce(field.data(), &field[kNodes])));
  CHECK_THROWS_WITH(solve_once("shock-tube", {100, 0.2, 0.5}, 16), Catch::Contains("time step"));
}

TEST_CASE("poisson converges to the series solution at second order") {
  const auto error = [](std::size_t n) {
    const std::vector<double> field = solve_once("poisson", {1, 0, 0, 0, 0}, n);
    return std::abs(field[n / 4 * n + n / 2] - exact_laplace(0.5, 0.25));
  };
  CHECK(error(65) < 2e-4);
  CHECK(error(33) / error(65) == Approx(4).epsilon(0.05));
}

TEST_CASE("poisson's source converges to its sine series") {
  double exact = 0;
  for (int i = 1; i < 40; i += 2) {
    for (int j = 1; j < 40; j += 2) {
      const double eigenvalue = kPi * kPi * (i * i + j * j);
      exact += 4 * std::exp(-0.005 * eigenvalue) / eigenvalue;
    }
  }
  const auto error = [exact](std::size_t n) {
    return solve_once("poisson", {0, 0, 0, 0, 1}, n)[n * n / 2] - exact;
  };
  CHECK(std::abs(error(65)) < 1e-3 * exact);
  CHECK(error(33) / error(65) == Approx(4).epsilon(0.05));
}

TEST_CASE("poisson-paper shrinks fourfold as its mesh doubles") {
  const std::vector<double> x(5, 0.5);
  const double coarse = solve_once("poisson-paper", x, 32)[8 * 32 + 8];
  const double fine = solve_once("poisson-paper", x, 64)[16 * 64 + 16];
  CHECK(coarse / fine == Approx(4).epsilon(0.1));
}

TEST_CASE("burgers converges to the Cole-Hopf solution at second order") {
  const auto error = [](std::size_t n) {
    const std::vector<double> field = solve_once("burgers", {0}, n);
    double largest = 0;
    for (std::size_t i = 0; i < n; i += n / 16) {
      const double exact = exact_burgers(0.1, position(i, n), 0.75);
      largest = std::max(largest, std::abs(field[i * n + n / 4] - exact));
    }
    return largest;
  };
  CHECK(error(129) < 2e-4);
  CHECK(error(65) / error(129) == Approx(4).epsilon(0.1));
}
