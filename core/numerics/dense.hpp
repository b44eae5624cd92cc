#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

// Dense algebra on whole matrices. What returns a matrix or a vector allocates it, and so belongs
// in set-up and not in an iteration.
namespace ifc {

/// By the SIMD kernels, which are several times as fast as Eigen's portable build.
template <class T>
Matrix<T> product(MatrixView<const T> a, MatrixView<const T> b, const kernels::Product& how = {}) {
  Matrix<T> c(how.transpose_a ? a.cols : a.rows, how.transpose_b ? b.rows : b.cols);
  kernels::multiply(a, b, c.view(), how);
  return c;
}

inline Matrix<double> product(ConstView a, ConstView b, const kernels::Product& how = {}) {
  return product<double>(a, b, how);
}

/// sum += alpha a
void add_scaled(double alpha, ConstView a, View sum);
Matrix<double> scaled(double alpha, ConstView a);
Matrix<double> difference(ConstView a, ConstView b);
Matrix<double> transposed(ConstView a);
/// Each row over its divisor.
Matrix<double> divide_rows(ConstView a, std::span<const double> divisors);
void gather_rows(ConstView source, std::span<const std::size_t> rows, View target);
Matrix<double> gather_rows(ConstView source, std::span<const std::size_t> rows);
/// Subtracts each column's mean, and returns those.
std::vector<double> centre_columns(View a);

/// The sum of the products of their entries.
double inner(ConstView a, ConstView b);
inline double squared_norm(ConstView a) { return inner(a, a); }
double trace(ConstView a);
double squared_distance(std::span<const double> a, std::span<const double> b);
std::vector<double> row_norms(ConstView a);
/// Right even where the squares leave the range of their type.
template <class Real>
double norm(std::span<const Real> values);
double mean(std::span<const double> values);
/// The lower of two middle values.
double median(std::vector<double> values);

/// The mean of r^T r over the rows r.
Matrix<double> second_moments(ConstView rows);

/// F with F^T F = a, for a semidefinite a, leaving out what is below `tolerance` times its trace.
Matrix<double> semidefinite_root(ConstView a, double tolerance);

struct SymmetricEigen {
  std::vector<double> values;  ///< Largest first.
  Matrix<double> vectors;      ///< Row i is the unit eigenvector of values[i].
};

/// Reads the lower triangle.
SymmetricEigen symmetric_eigen(ConstView a);

}  // namespace ifc
