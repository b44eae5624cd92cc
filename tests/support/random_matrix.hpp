#pragma once

#include <cmath>
#include <cstddef>
#include <limits>

#include "numerics/matrix.hpp"
#include "numerics/random.hpp"

namespace ifc::testing {

template <class T = double>
Matrix<T> random_matrix(std::size_t rows, std::size_t cols, Random& random) {
  Matrix<T> result(rows, cols);
  for (T& value : result.values()) value = static_cast<T>(random.uniform(-1, 1));
  return result;
}

/// Infinite if either holds a NaN.
inline double largest_difference(ConstView a, ConstView b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j < a.cols; ++j) {
      const double difference = std::abs(a(i, j) - b(i, j));
      if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
      largest = std::max(largest, difference);
    }
  }
  return largest;
}

}  // namespace ifc::testing
