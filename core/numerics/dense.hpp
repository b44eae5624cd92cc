#pragma once

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

/// Dense algebra that allocates its result, so it belongs in set-up and not in a step.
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

/// The mean of r^T r over the rows r.
Matrix<double> second_moments(ConstView rows);

/// F with F^T F = a, for a semidefinite a, leaving out what is below `tolerance` times its trace.
Matrix<double> semidefinite_root(ConstView a, double tolerance);

}  // namespace ifc
