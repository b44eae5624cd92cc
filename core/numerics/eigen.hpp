#pragma once

#include <Eigen/Core>
#include <span>
#include <type_traits>

#include "numerics/matrix.hpp"

/// Eigen's view of our arrays, for algebra outside the hot loops: its products allocate.
namespace ifc {

using EigenMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
auto as_eigen(MatrixView<T> view) {
  using Plain =
      Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Mapped = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Eigen::OuterStride<>>(
      view.data, static_cast<Eigen::Index>(view.rows), static_cast<Eigen::Index>(view.cols),
      Eigen::OuterStride<>(static_cast<Eigen::Index>(view.stride)));
}

template <class T>
auto as_eigen(Matrix<T>& matrix) {
  return as_eigen(matrix.view());
}

template <class T>
auto as_eigen(const Matrix<T>& matrix) {
  return as_eigen(matrix.view());
}

template <class Expression>
Matrix<typename Expression::Scalar> to_matrix(const Eigen::MatrixBase<Expression>& expression) {
  Matrix<typename Expression::Scalar> result(static_cast<std::size_t>(expression.rows()),
                                             static_cast<std::size_t>(expression.cols()));
  as_eigen(result) = expression;
  return result;
}

}  // namespace ifc
