#pragma once

#include <cstddef>

#include "numerics/matrix.hpp"

namespace ifc {

/// A = L L^T, for matrices of up to `capacity` rows. Only the constructor allocates: two square
/// matrices of that size.
class Cholesky {
 public:
  explicit Cholesky(std::size_t capacity = 0);

  /// Reads the lower triangle of `a`. False if it is not finite and positive definite, in which
  /// case nothing else may be called before the next success.
  [[nodiscard]] bool factor(ConstView a);

  [[nodiscard]] double log_determinant() const;
  /// L^T, with zeros below the diagonal.
  [[nodiscard]] ConstView upper() const;

  /// Each replaces the columns of b: by L^-1 b, by L^-T b, and by A^-1 b.
  void solve_lower(View b) const;
  void solve_upper(View b) const;
  void solve(View b) const;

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
