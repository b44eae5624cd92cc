#pragma once

#include <cstddef>

namespace ifc {

/// Row-major values that somebody else owns.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t stride = cols;

  [[nodiscard]] T* row(std::size_t i) const { return data + i * stride; }
  T& operator()(std::size_t i, std::size_t j) const { return data[i * stride + j]; }

  [[nodiscard]] MatrixView block(std::size_t first_row, std::size_t first_col,
                                 std::size_t row_count, std::size_t col_count) const {
    return {row(first_row) + first_col, row_count, col_count, stride};
  }
  [[nodiscard]] MatrixView row_range(std::size_t first, std::size_t count) const {
    return block(first, 0, count, cols);
  }
  [[nodiscard]] MatrixView col_range(std::size_t first, std::size_t count) const {
    return block(0, first, rows, count);
  }

  // NOLINTNEXTLINE(google-explicit-constructor): adding const is always safe.
  operator MatrixView<const T>() const { return {data, rows, cols, stride}; }
};

using View = MatrixView<double>;
using ConstView = MatrixView<const double>;
using FloatView = MatrixView<float>;
using ConstFloatView = MatrixView<const float>;

}  // namespace ifc
