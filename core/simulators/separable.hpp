#pragma once

#include <cstddef>
#include <vector>

#include "numerics/matrix.hpp"

/// Five-point problems on a rectangle. Along a row, waves diagonalise the second difference;
/// down the columns, each wave then has a tridiagonal system of its own.
namespace ifc::simulators {

/// What holds at both ends of a line of unknowns.
enum class Ends {
  zero_at_node,  ///< Zero, one spacing beyond the last unknown.
  zero_at_face,  ///< Zero, half a spacing beyond it.
  zero_slope,    ///< No slope, half a spacing beyond it.
};

/// The orthonormal eigenvectors of minus the second difference on a line.
struct Waves {
  Waves(std::size_t size, Ends ends);

  Matrix<> analysis;   ///< (unknown, wave): a row of values times this gives its amplitudes.
  Matrix<> synthesis;  ///< The transpose, which is the inverse.
  std::vector<double> eigenvalues;  ///< Rising.
};

/// Solves (shift + eigenvalue - second difference) u = b down every column of amplitudes. Where
/// that is singular, it gives the solution whose first entry is zero.
class ColumnSolver {
 public:
  ColumnSolver(std::size_t rows, Ends ends, const std::vector<double>& eigenvalues, double shift);

  void solve(View b) const;

 private:
  Matrix<> inverse_pivots_;
};

}  // namespace ifc::simulators
