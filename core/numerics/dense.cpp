#include "numerics/dense.hpp"

#include "numerics/eigen.hpp"
#include "numerics/pivoted_cholesky.hpp"

namespace ifc {

Matrix<double> second_moments(ConstView rows) {
  return product(rows, rows, {.transpose_a = true, .alpha = 1 / static_cast<double>(rows.rows)});
}

Matrix<double> semidefinite_root(ConstView a, double tolerance) {
  Eigen::VectorXd remaining = as_eigen(a).diagonal();
  Matrix<double> root(a.rows, a.rows);
  std::vector<std::size_t> pivots(a.rows);
  const std::size_t rank = pivoted_cholesky(
      [&](std::size_t k, std::span<double> row) { std::copy_n(a.row(k), a.cols, row.begin()); },
      tolerance * remaining.sum(), {remaining.data(), a.rows}, root, pivots);
  return Matrix<double>(root.view().row_range(0, rank));
}

}  // namespace ifc
