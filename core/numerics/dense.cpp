#include "numerics/dense.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/message.hpp"
#include "numerics/pivoted_cholesky.hpp"

namespace ifc {

void add_scaled(double alpha, ConstView a, View sum) {
  for (std::size_t n = 0; n < a.rows; ++n) kernels::axpy(alpha, row_span(a, n), row_span(sum, n));
}

Matrix<double> scaled(double alpha, ConstView a) {
  Matrix<double> result(a);
  kernels::scale(alpha, result.values(), result.values());
  return result;
}

Matrix<double> difference(ConstView a, ConstView b) {
  Matrix<double> result(a);
  add_scaled(-1, b, result);
  return result;
}

Matrix<double> transposed(ConstView a) {
  Matrix<double> result(a.cols, a.rows);
  kernels::transpose(a, result);
  return result;
}

Matrix<double> divide_rows(ConstView a, std::span<const double> divisors) {
  Matrix<double> result(a.rows, a.cols);
  for (std::size_t n = 0; n < a.rows; ++n)
    kernels::scale(1 / divisors[n], row_span(a, n), result.row(n));
  return result;
}

void gather_rows(ConstView source, std::span<const std::size_t> rows, View target) {
  for (std::size_t n = 0; n < rows.size(); ++n)
    std::copy_n(source.row(rows[n]), source.cols, target.row(n));
}

Matrix<double> gather_rows(ConstView source, std::span<const std::size_t> rows) {
  Matrix<double> target(rows.size(), source.cols);
  gather_rows(source, rows, target);
  return target;
}

std::vector<double> centre_columns(View a) {
  std::vector<double> means(a.cols);
  kernels::add_rows(a, means);
  kernels::scale(1 / static_cast<double>(a.rows), means, means);
  add_scaled(-1, {means.data(), a.rows, a.cols, 0}, a);
  return means;
}

double inner(ConstView a, ConstView b) {
  double sum = 0;
  for (std::size_t n = 0; n < a.rows; ++n) sum += kernels::dot(row_span(a, n), row_span(b, n));
  return sum;
}

double trace(ConstView a) {
  double sum = 0;
  for (std::size_t n = 0; n < a.rows; ++n) sum += a(n, n);
  return sum;
}

double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t j = 0; j < a.size(); ++j) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
}

std::vector<double> row_norms(ConstView a) {
  std::vector<double> norms(a.rows);
  for (std::size_t n = 0; n < a.rows; ++n) norms[n] = norm(row_span(a, n));
  return norms;
}

template <class Real>
double norm(std::span<const Real> values) {
  using Limits = std::numeric_limits<Real>;
  double square = kernels::dot(values, values);
  if (square > Limits::min() / Limits::epsilon() && square < Limits::max())
    return std::sqrt(square);
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  if (largest == 0) return square;
  square = 0;
  for (const double value : values) square += (value / largest) * (value / largest);
  return largest * std::sqrt(square);
}

template double norm(std::span<const double>);
template double norm(std::span<const float>);

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Matrix<double> second_moments(ConstView rows) {
  return product(rows, rows, {.transpose_a = true, .alpha = 1 / static_cast<double>(rows.rows)});
}

Matrix<double> semidefinite_root(ConstView a, double tolerance) {
  std::vector<double> remaining(a.rows);
  for (std::size_t n = 0; n < a.rows; ++n) remaining[n] = a(n, n);
  Matrix<double> root(a.rows, a.rows);
  std::vector<std::size_t> pivots(a.rows);
  const std::size_t rank = pivoted_cholesky(
      [&](std::size_t k, std::span<double> row) { std::copy_n(a.row(k), a.cols, row.begin()); },
      tolerance * trace(a), remaining, root, pivots);
  return Matrix<double>(root.view().row_range(0, rank));
}

SymmetricEigen symmetric_eigen(ConstView a) {
  if (a.rows == 0) return {};
  const auto size = static_cast<Eigen::Index>(a.rows);
  SymmetricEigen result{{}, transposed(a)};
  Eigen::Map<Eigen::MatrixXd> columns(result.vectors.data(), size, size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(columns);
  if (solver.info() != Eigen::Success) {
    fail("a ", a.rows, " x ", a.rows,
         " eigenproblem did not converge: its values are too large or not finite");
  }
  const auto values = solver.eigenvalues().reverse();
  result.values.assign(values.begin(), values.end());
  columns = solver.eigenvectors().rowwise().reverse();
  return result;
}

}  // namespace ifc
