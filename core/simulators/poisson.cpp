#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/kernels.hpp"
#include "simulators/separable.hpp"
#include "simulators/solvers.hpp"
#include "simulators/tridiagonal.hpp"

namespace ifc::simulators {
namespace {

/// Solves 4 u - (the four neighbours) = b in place, with zeros outside the block.
void solve_five_point(View b) {
  const Waves waves(b.cols, Ends::zero_at_node);
  Matrix<> amplitudes(b.rows, b.cols);
  kernels::multiply(b, waves.analysis, amplitudes);
  ColumnSolver(b.rows, Ends::zero_at_node, waves.eigenvalues, 0).solve(amplitudes);
  kernels::multiply(amplitudes, waves.synthesis, b);
}

/// Zero inside; the first row, last row, first column and last column take the side values.
void set_frame(std::span<const double> sides, View u) {
  const std::size_t last = u.rows - 1;
  std::fill_n(u.data, u.rows * u.cols, 0.0);
  for (std::size_t i = 1; i < last; ++i) {
    u(0, i) = sides[0];
    u(last, i) = sides[1];
    u(i, 0) = sides[2];
    u(i, last) = sides[3];
  }
  for (std::size_t row = 0; row < 2; ++row) {
    for (std::size_t col = 0; col < 2; ++col) {
      u(row * last, col * last) = (sides[row] + sides[2 + col]) / 2;
    }
  }
}

/// For each interior node of u, the sum of its four neighbours.
void sum_neighbours(ConstView u, View sums) {
  for (std::size_t i = 0; i < sums.rows; ++i) {
    for (std::size_t j = 0; j < sums.cols; ++j) {
      sums(i, j) = u(i, j + 1) + u(i + 2, j + 1) + u(i + 1, j) + u(i + 1, j + 2);
    }
  }
}

}  // namespace

void solve_poisson(std::span<const double> x, std::size_t n, std::span<double> field) {
  constexpr double source_width = 0.02;  // Twice the Gaussian's variance.
  const std::size_t inner = n - 2;
  const double h = 1 / static_cast<double>(n - 1);
  const View u{field.data(), n, n};
  set_frame(x, u);

  std::vector<double> values(inner * inner);
  const View b{values.data(), inner, inner};
  sum_neighbours(u, b);
  std::vector<double> bump(inner);
  for (std::size_t i = 0; i < inner; ++i) {
    const double offset = static_cast<double>(i + 1) * h - 0.5;
    bump[i] = std::exp(-offset * offset / source_width);
  }
  const double strength = x[4] * h * h / (source_width * std::numbers::pi);
  for (std::size_t i = 0; i < inner; ++i) {
    for (std::size_t j = 0; j < inner; ++j) b(i, j) += strength * bump[i] * bump[j];
  }
  solve_five_point(b);
  for (std::size_t i = 0; i < inner; ++i) std::copy_n(b.row(i), inner, u.row(i + 1) + 1);
}

void solve_poisson_paper(std::span<const double> x, std::size_t n, std::span<double> field) {
  std::vector<double> values((n + 2) * (n + 2));
  const View framed{values.data(), n + 2, n + 2};
  set_frame(x, framed);
  for (std::size_t i = (n + 1) / 2; i < n / 2 + 2; ++i) {
    for (std::size_t j = (n + 1) / 2; j < n / 2 + 2; ++j) framed(i, j) = x[4];
  }
  const View u{field.data(), n, n};
  sum_neighbours(framed, u);
  // The published solver's surplus h^2, which keeps it from converging.
  for (double& value : field) value /= static_cast<double>((n - 1) * (n - 1));

  // Its last row is not coupled to the one before, nor its last node to any: solve that row first.
  Tridiagonal last_row(n, 4, -1);
  last_row.lower.back() = 0;
  last_row.factor();
  last_row.solve(field.last(n));
  for (std::size_t j = 0; j < n; ++j) u(n - 2, j) += u(n - 1, j);
  solve_five_point(u.row_range(0, n - 1));
}

}  // namespace ifc::simulators
