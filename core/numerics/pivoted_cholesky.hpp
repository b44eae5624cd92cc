#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// A ~ F^T F for a semidefinite A that need never be formed, without allocation.
///
/// `remaining` starts as A's diagonal and ends as that of A - F^T F. `read_row(i, row)` fills row i
/// of A. Each row of F pivots on the largest remaining entry, until none exceeds `tolerance` or
/// `factor` is full. Returns the number of rows, whose pivots are left in `pivots`.
template <class ReadRow>
std::size_t pivoted_cholesky(const ReadRow& read_row, double tolerance, std::span<double> remaining,
                             View factor, std::span<std::size_t> pivots) {
  for (std::size_t k = 0; k < factor.rows; ++k) {
    const auto largest = std::max_element(remaining.begin(), remaining.end());
    if (!(*largest > tolerance)) return k;
    const double inverse = 1 / std::sqrt(*largest);
    const std::size_t pivot = pivots[k] = static_cast<std::size_t>(largest - remaining.begin());
    const std::span<double> row = row_span(factor, k);
    read_row(pivot, row);
    if (k > 0) {
      kernels::multiply(factor.block(0, pivot, k, 1), factor.row_range(0, k),
                        factor.row_range(k, 1), {.transpose_a = true, .alpha = -1, .beta = 1});
    }
    for (double& value : row) value *= inverse;
    row[pivot] = 1 / inverse;
    for (std::size_t j = 0; j < k; ++j) row[pivots[j]] = 0;
    kernels::add_entry_products(-1, row, row, remaining);
    remaining[pivot] = 0;
  }
  return factor.rows;
}

}  // namespace ifc
