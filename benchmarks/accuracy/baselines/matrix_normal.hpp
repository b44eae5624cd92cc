#pragma once

#include "numerics/dense.hpp"
#include "numerics/matrix.hpp"

namespace ifc::baselines {

/// The matrix-normal posterior MN(mean, S, W) of A that maximises the evidence lower bound for
/// Y = A B + noise, under the prior MN(0, K, C).
struct MatrixNormal {
  Matrix<> mean;
  /// S has the eigenvectors of K, and these eigenvalues.
  std::vector<double> row_variances;
  Matrix<> column_covariance;  ///< W

  /// `projections` is Y B^T, and `basis_gram` is B B^T.
  static MatrixNormal posterior(const SymmetricEigen& row_prior, const Matrix<>& column_prior,
                                const Matrix<>& projections, const Matrix<>& basis_gram,
                                double precision);

  /// E[A^T A]
  [[nodiscard]] Matrix<> second_moment() const;
  /// E[A C^-1 A^T] and E[A^T K^-1 A]: all that the bound's dependence on K and on C needs.
  [[nodiscard]] Matrix<> row_scatter(const SymmetricEigen& row_prior,
                                     const Matrix<>& column_prior) const;
  [[nodiscard]] Matrix<> column_scatter(const SymmetricEigen& row_prior) const;
};

}  // namespace ifc::baselines
