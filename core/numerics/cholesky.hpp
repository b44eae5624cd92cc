#pragma once

#include <cstddef>
#include <optional>

#include "numerics/matrix.hpp"

namespace ifc {

/// Replaces the columns of b by U^-T b, or by U^-1 b, for an upper triangle U.
void solve_transposed(ConstView upper, View b);
void solve_upper(ConstView u, View b);

/// A = L L^T, for matrices of up to `capacity` rows. Only the constructor allocates: a square
/// matrix of that size, and a second if it `inverts`.
class Cholesky {
 public:
  explicit Cholesky(std::size_t capacity = 0, bool inverts = true);

  /// Reads the lower triangle of `a`. False if it is not finite and positive definite, in which
  /// case nothing else may be called before the next success.
  [[nodiscard]] bool factor(ConstView a);
  /// Factors a semidefinite matrix after raising its diagonal by `absolute` and by `relative` of
  /// itself, and by more if rounding defeats that. Gives the absolute part that it added, or
  /// nothing if the matrix is not finite.
  [[nodiscard]] std::optional<double> factor_with_ridge(View a, double absolute, double relative);
  /// The same for a covariance in training, where one that is not finite is an Error.
  double factor_or_fail(View a, double absolute, double relative);

  [[nodiscard]] double log_determinant() const;
  /// L^T, with zeros below the diagonal.
  [[nodiscard]] ConstView upper() const { return upper_.view().block(0, 0, size_, size_); }

  /// Each replaces the columns of b: by L^-1 b, by L^-T b, and by A^-1 b.
  void solve_lower(View b) const { solve_transposed(upper(), b); }
  void solve_upper(View b) const { ifc::solve_upper(upper(), b); }
  void solve(View b) const;
  /// solve_lower() for each row of b, which is quicker for a few. Shorter rows meet the leading
  /// part of L alone.
  void solve_rows(View b) const;

  /// L^-1, with zeros above the diagonal. It is computed once for each factorisation.
  ConstView inverse_lower();
  /// The whole of A^-1. `result` may be the matrix that was factored.
  void inverse(View result);

 private:
  std::size_t size_ = 0;
  bool inverted_ = false;
  Matrix<double> upper_;
  Matrix<double> inverse_lower_;
};

}  // namespace ifc
