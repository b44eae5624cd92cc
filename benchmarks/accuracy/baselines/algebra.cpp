#include "baselines/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace ifc::baselines {

Matrix<> row_gram(ConstView a) {
  Matrix<> gram(a.rows, a.rows);
  kernels::gram_of_rows(a, gram);
  return gram;
}

Matrix<> side_by_side(ConstView left, ConstView right) {
  Matrix<> both(left.rows, left.cols + right.cols);
  copy(left, both.view().col_range(0, left.cols));
  copy(right, both.view().col_range(left.cols, right.cols));
  return both;
}

double sum_of_squares(const Matrix<>& a) { return kernels::dot(a.values(), a.values()); }

double root_mean_square(const Matrix<>& a) {
  return std::sqrt(sum_of_squares(a) / static_cast<double>(a.size()));
}

void scale(std::span<double> values, double factor) {
  for (double& value : values) value *= factor;
}

std::vector<double> centre_rows(Matrix<>& a) {
  std::vector<double> mean(a.cols());
  kernels::add_rows(a, mean);
  scale(mean, 1 / static_cast<double>(a.rows()));
  add_to_rows(a, mean, -1);
  return mean;
}

void add_to_rows(Matrix<>& a, std::span<const double> row, double factor) {
  for (std::size_t i = 0; i < a.rows(); ++i) kernels::axpy(factor, row, a.row(i));
}

Components principal_components(ConstView a, std::size_t most) {
  const SymmetricEigen eigen = symmetric_eigen(row_gram(a));
  std::size_t count = 1;
  while (count < std::min(most, a.rows) && eigen.values[count] > 1e-13 * eigen.values[0]) ++count;
  Components result{Matrix<>(a.rows, count), product(eigen.vectors.view().row_range(0, count), a)};
  for (std::size_t k = 0; k < count && eigen.values[k] > 0; ++k) {
    const double length = std::sqrt(eigen.values[k]);
    scale(result.basis.row(k), 1 / length);
    for (std::size_t i = 0; i < a.rows; ++i) result.scores(i, k) = length * eigen.vectors(k, i);
  }
  return result;
}

}  // namespace ifc::baselines
