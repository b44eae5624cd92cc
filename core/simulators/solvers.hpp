#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ifc::simulators {

// Each solves one run on an n x n grid, and throws an Error for inputs that have no solution.
// docs/tasks.md defines the problems.
void solve_heat(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_poisson(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_poisson_paper(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_burgers(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_topopt(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_navier_stokes(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_shock_tube(std::span<const double> x, std::size_t n, std::span<double> field);

/// A tridiagonal matrix that needs no pivoting. Row i is lower[i], diagonal[i], upper[i].
struct Tridiagonal {
  std::vector<double> lower;
  std::vector<double> diagonal;
  std::vector<double> upper;

  Tridiagonal(std::size_t size, double on_diagonal, double off_diagonal)
      : lower(size, off_diagonal), diagonal(size, on_diagonal), upper(size, off_diagonal) {}

  /// Replaces the matrix by its LU factors, with the pivots inverted.
  void factor() {
    diagonal[0] = 1 / diagonal[0];
    for (std::size_t i = 1; i < diagonal.size(); ++i) {
      lower[i] *= diagonal[i - 1];
      diagonal[i] = 1 / (diagonal[i] - lower[i] * upper[i - 1]);
      upper[i - 1] *= diagonal[i - 1];
    }
  }

  /// After factor(), replaces a right-hand side by the solution.
  void solve(std::span<double> b) const {
    const std::size_t last = diagonal.size() - 1;
    for (std::size_t i = 1; i <= last; ++i) b[i] -= lower[i] * b[i - 1];
    b[last] *= diagonal[last];
    for (std::size_t i = last; i-- > 0;) b[i] = diagonal[i] * b[i] - upper[i] * b[i + 1];
  }
};

}  // namespace ifc::simulators
