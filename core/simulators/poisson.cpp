#include <Eigen/Core>
#include <array>
#include <numbers>

#include "kernels/kernels.hpp"
#include "simulators/separable.hpp"
#include "simulators/solvers.hpp"

namespace ifc::simulators {
namespace {

using Square = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Solves 4 u - (the four neighbours) = b in place, with zeros outside the block.
void solve_five_point(View b) {
  const Waves waves(b.cols, Ends::zero_at_node);
  Matrix<> amplitudes(b.rows, b.cols);
  kernels::multiply(b, waves.analysis, amplitudes);
  ColumnSolver(b.rows, Ends::zero_at_node, waves.eigenvalues, 0).solve(amplitudes);
  kernels::multiply(amplitudes, waves.synthesis, b);
}

/// Zero inside; the first row, last row, first column and last column take the side values.
void set_frame(std::span<const double> sides, Eigen::Ref<Square> u) {
  const Eigen::Index last = u.rows() - 1;
  u.setZero();
  u.row(0) = sides[0];
  u.row(last) = sides[1];
  u.col(0) += sides[2];
  u.col(last) += sides[3];
  u(std::array{Eigen::Index{0}, last}, std::array{Eigen::Index{0}, last}) /= 2;
}

/// For each interior node of u, the sum of its four neighbours.
Square neighbour_sums(const Eigen::Ref<const Square>& u) {
  const Eigen::Index n = u.rows() - 2;
  return u.block(0, 1, n, n) + u.block(2, 1, n, n) + u.block(1, 0, n, n) + u.block(1, 2, n, n);
}

}  // namespace

void solve_poisson(std::span<const double> x, std::size_t n, std::span<double> field) {
  constexpr double source_width = 0.02;  // Twice the Gaussian's variance.
  const auto inner = static_cast<Eigen::Index>(n - 2);
  const double h = 1 / static_cast<double>(n - 1);
  Eigen::Map<Square> u(field.data(), inner + 2, inner + 2);
  set_frame(x, u);

  const Eigen::VectorXd bump =
      (Eigen::ArrayXd::LinSpaced(inner, h - 0.5, 0.5 - h).square() / -source_width).exp();
  const double strength = x[4] * h * h / (source_width * std::numbers::pi);
  Square b = neighbour_sums(u);
  b.matrix().noalias() += strength * bump * bump.transpose();
  solve_five_point({b.data(), n - 2, n - 2});
  u.block(1, 1, inner, inner) = b;
}

void solve_poisson_paper(std::span<const double> x, std::size_t n, std::span<double> field) {
  const auto size = static_cast<Eigen::Index>(n);
  Square framed(size + 2, size + 2);
  set_frame(x, framed);
  const auto middle = Eigen::seq((size + 1) / 2, size / 2 + 1);
  framed(middle, middle) = x[4];
  Eigen::Map<Square> u(field.data(), size, size);
  // The published solver's surplus h^2, which keeps it from converging.
  u = neighbour_sums(framed) / static_cast<double>((n - 1) * (n - 1));

  // Its last row is not coupled to the one before, nor its last node to any: solve that row first.
  Tridiagonal last_row(n, 4, -1);
  last_row.lower.back() = 0;
  last_row.factor();
  last_row.solve(field.last(n));
  u.row(size - 2) += u.row(size - 1);
  solve_five_point({field.data(), n - 1, n});
}

}  // namespace ifc::simulators
