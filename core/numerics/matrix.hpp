#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <span>
#include <vector>

#include "kernels/matrix_view.hpp"

namespace ifc {

/// Starts each block on a cache line, so that the widest vector loads never straddle two.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <class Other>
  explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
  }
  void deallocate(T* block, std::size_t /*count*/) { ::operator delete(block, kAlignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

/// A contiguous row-major matrix that starts as zeros. It converts to a view of itself.
template <class T = double>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), values_(rows * cols) {}

  /// Copies, converting each value to T.
  template <class Other>
  explicit Matrix(MatrixView<Other> source) : Matrix(source.rows, source.cols) {
    for (std::size_t i = 0; i < rows_; ++i) std::copy_n(source.row(i), cols_, row(i).data());
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  [[nodiscard]] std::span<T> row(std::size_t i) { return {data() + i * cols_, cols_}; }
  [[nodiscard]] std::span<const T> row(std::size_t i) const { return {data() + i * cols_, cols_}; }
  T& operator()(std::size_t i, std::size_t j) { return values_[i * cols_ + j]; }
  const T& operator()(std::size_t i, std::size_t j) const { return values_[i * cols_ + j]; }

  void fill(T value) { std::fill(values_.begin(), values_.end(), value); }

  [[nodiscard]] MatrixView<T> view() { return {data(), rows_, cols_}; }
  [[nodiscard]] MatrixView<const T> view() const { return {data(), rows_, cols_}; }
  // NOLINTBEGIN(google-explicit-constructor)
  operator MatrixView<T>() { return view(); }
  operator MatrixView<const T>() const { return view(); }
  // NOLINTEND(google-explicit-constructor)

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  AlignedVector<T> values_;
};

template <class T>
std::span<T> row_span(MatrixView<T> matrix, std::size_t i) {
  return {matrix.row(i), matrix.cols};
}

inline void copy(ConstView source, View target) {
  for (std::size_t i = 0; i < source.rows; ++i) {
    std::copy_n(source.row(i), source.cols, target.row(i));
  }
}

inline void fill(View target, double value) {
  for (std::size_t i = 0; i < target.rows; ++i) std::fill_n(target.row(i), target.cols, value);
}

}  // namespace ifc
