#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/kernels.hpp"
#include "numerics/dense.hpp"
#include "numerics/matrix.hpp"

/// Matrix operations that return their result, for code that is not a hot loop.
namespace ifc::baselines {

inline constexpr kernels::Product kLeftTransposed{.transpose_a = true};
inline constexpr kernels::Product kRightTransposed{.transpose_b = true};

/// a a^T
Matrix<> row_gram(ConstView a);
Matrix<> side_by_side(ConstView left, ConstView right);
double sum_of_squares(const Matrix<>& a);
double root_mean_square(const Matrix<>& a);
void scale(std::span<double> values, double factor);

/// Subtracts the mean row, and returns it.
std::vector<double> centre_rows(Matrix<>& a);
void add_to_rows(Matrix<>& a, std::span<const double> row, double factor = 1);

/// a = scores basis, up to the components that are left out.
struct Components {
  Matrix<> scores;  ///< Orthogonal columns, the largest first.
  Matrix<> basis;   ///< Orthonormal rows.
};

/// The leading singular vectors: at least one, at most `most`, and none that are only rounding.
Components principal_components(ConstView a, std::size_t most);

}  // namespace ifc::baselines
