#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd/vector.hpp"

namespace ifc::kernels::IFC_SIMD {

// A tile of c stays in registers: kTileRows by kTileVectors of them, of 32 or of 16.
#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr size_t kTileRows = 8;
inline constexpr size_t kTileVectors = 3;
#elif defined(__AVX2__)
inline constexpr size_t kTileRows = 4;
inline constexpr size_t kTileVectors = 3;
#else
inline constexpr size_t kTileRows = 4;
inline constexpr size_t kTileVectors = 2;
#endif

/// A panel of b, kDepth rows by a tile's width, stays in the first cache while tiles pass over it.
inline constexpr size_t kDepth = 192;
/// This many rows of a stay in the second cache while panels pass over them.
inline constexpr size_t kRowBlock = 384;
/// With more rows than this, copying a panel costs less than reading it in place.
inline constexpr size_t kRowsWorthPacking = 32;

/// c = alpha a b + beta addend, where a is (rows, depth) and b is (depth, cols).
template <class T>
struct Operands {
  size_t rows, cols, depth;
  const T* a;
  size_t a_row_step, a_depth_step;
  const T* b;
  size_t b_stride;
  T* c;
  size_t c_stride;
  const T* addend;
  size_t addend_stride;
  T alpha, beta;
  /// A further factor of alpha for each column of floats. Null for none.
  const T* column_scale = nullptr;
};

/// The addend when beta is zero, which spares each tile a branch.
template <class T>
alignas(64) inline constexpr T kZeros[kTileVectors * kLanes<T>] = {};

template <class T>
IFC_INLINE Vector<T> alpha_at(const Operands<T>& p, size_t col, size_t lanes) {
  const bool scaled = sizeof(T) == sizeof(float) && p.column_scale != nullptr;
  return scaled ? p.alpha * load(p.column_scale + col, lanes) : splat(p.alpha);
}

/// Rows [row, row + Rows) of a panel, summed over depths [first, end). Without masked loads, b must
/// hold whole vectors.
template <class T, size_t Rows, size_t Vectors>
[[gnu::noinline]] void multiply_tile(const Operands<T>& p, size_t row, size_t first, size_t end) {
  constexpr size_t kWidth = kLanes<T>;
  Vector<T> sums[Rows][Vectors];
  IFC_UNROLL
  for (size_t i = 0; i < Rows; ++i) {
    IFC_UNROLL
    for (size_t j = 0; j < Vectors; ++j) sums[i][j] = Vector<T>{};
  }
  const size_t last_lanes = p.cols - (Vectors - 1) * kWidth;
  const size_t row_step = p.a_row_step;
  const T* a = p.a + row * row_step;
  for (size_t k = first; k < end; ++k) {
    Vector<T> b[Vectors];
    IFC_UNROLL
    for (size_t j = 0; j < Vectors; ++j) {
      const bool masked = kMaskedLoads && j + 1 == Vectors;
      b[j] = load(p.b + k * p.b_stride + j * kWidth, masked ? last_lanes : kWidth);
    }
    const T* column = a + k * p.a_depth_step;
    IFC_UNROLL
    for (size_t i = 0; i < Rows; ++i) {
      const Vector<T> entry = splat(column[i * row_step]);
      IFC_UNROLL
      for (size_t j = 0; j < Vectors; ++j) sums[i][j] = multiply_add(entry, b[j], sums[i][j]);
    }
  }

  const Operands<T> out = p;  // A copy, which the stores below cannot alias.

  const size_t addend_stride = out.beta == 0 ? 0 : out.addend_stride;
  const T* addend = out.beta == 0 ? kZeros<T> : out.addend + row * addend_stride;
  T* c = out.c + row * out.c_stride;
  IFC_UNROLL
  for (size_t j = 0; j < Vectors; ++j) {
    const size_t lanes = j + 1 < Vectors ? kWidth : last_lanes;
    const Vector<T> alpha = alpha_at(out, j * kWidth, lanes);
    IFC_UNROLL
    for (size_t i = 0; i < Rows; ++i) {
      const Vector<T> old = load(addend + i * addend_stride + j * kWidth, lanes);
      sums[i][j] = multiply_add(alpha, sums[i][j], out.beta * old);
    }
  }
  // All loads come first: one that overlaps a pending masked store must wait for it.
  IFC_UNROLL
  for (size_t i = 0; i < Rows; ++i) {
    IFC_UNROLL
    for (size_t j = 0; j < Vectors; ++j) {
      store(c + i * out.c_stride + j * kWidth, sums[i][j], j + 1 < Vectors ? kWidth : last_lanes);
    }
  }
}

/// Covers `count` rows with tiles of Rows, Rows / 2 ... 1 rows that are as narrow as the panel.
template <class T, size_t Rows = kTileRows, size_t Vectors = kTileVectors>
IFC_INLINE void multiply_rows(const Operands<T>& p, size_t row, size_t count, size_t first,
                              size_t end) {
  if constexpr (Vectors > 1 && Rows == kTileRows) {
    if (p.cols <= (Vectors - 1) * kLanes<T>) {
      return multiply_rows<T, Rows, Vectors - 1>(p, row, count, first, end);
    }
  }
  if (count >= Rows) {
    multiply_tile<T, Rows, Vectors>(p, row, first, end);
    row += Rows;
    count -= Rows;
  }
  if constexpr (Rows > 1) {
    if (count > 0) multiply_rows<T, Rows / 2, Vectors>(p, row, count, first, end);
  }
}

/// Copies depths [first, end) of the panel's b into aligned rows of whole vectors.
template <class T>
void pack_panel(Operands<T>& p, bool transposed, size_t first, size_t end, T* packed) {
  constexpr size_t kWidth = kLanes<T>;
  const size_t stride = (p.cols + kWidth - 1) / kWidth * kWidth;
  const size_t last = stride - kWidth;
  if (transposed) {
    if (p.cols < stride) {
      for (size_t k = first; k < end; ++k) store(packed + k * stride + last, Vector<T>{});
    }
    transpose_block(p.b + first, p.b_stride, p.cols, end - first, packed + first * stride, stride);
  } else {
    const Operands<T> in = p;
    for (size_t k = first; k < end; ++k) {
      const T* from = in.b + k * in.b_stride;
      T* to = packed + k * stride;
      IFC_UNROLL
      for (size_t j = 0; j + 1 < kTileVectors; ++j) {
        if (j * kWidth < last) store(to + j * kWidth, load(from + j * kWidth));
      }
      store(to + last, load(from + last, in.cols - last));
    }
  }
  p.b = packed;
  p.b_stride = stride;
}

/// Columns [col, col + cols) of the product, restricted to kDepth depths from `depth`.
template <class T>
IFC_INLINE Operands<T> part_of(const Operands<T>& whole, bool transpose_b, size_t depth, size_t col,
                               size_t cols) {
  Operands<T> p = whole;
  p.cols = least(cols, whole.cols - col);
  p.depth = least(kDepth, whole.depth - depth);
  p.a += depth * p.a_depth_step;
  p.b += transpose_b ? col * p.b_stride + depth : depth * p.b_stride + col;
  p.c += col;
  p.addend += col;
  if (p.column_scale != nullptr) p.column_scale += col;
  if (depth > 0) {
    p.addend = p.c;
    p.addend_stride = p.c_stride;
    p.beta = 1;
  }
  return p;
}

/// An index counted from `origin`, or zero if it lies before that.
IFC_INLINE size_t past(size_t index, size_t origin) { return most(index, origin) - origin; }

template <class T>
void multiply_panel(const Operands<T>& whole, const Product& how, size_t depth, size_t col,
                    size_t row, size_t row_end, T* buffer) {
  Operands<T> p = part_of(whole, how.transpose_b, depth, col, kTileVectors * kLanes<T>);
  if (how.result == Triangle::lower) row = most(row, col);
  if (how.result == Triangle::upper) row_end = least(row_end, col + p.cols);
  if (row >= row_end) return;
  size_t end = p.depth;
  if (how.b_shape == Triangle::upper) end = least(end, past(col + p.cols, depth));
  const size_t first = how.b_shape == Triangle::lower ? least(end, past(col, depth)) : 0;
  if (first == end && depth > 0) return;

  const bool ragged = !kMaskedLoads && p.cols % kLanes<T> != 0;
  // Rows a page or more apart crowd into a few of the cache's sets, and evict each other.
  const size_t worth_packing = p.b_stride * sizeof(T) >= 4096 ? kTileRows : kRowsWorthPacking;
  if (how.transpose_b || ragged || row_end - row > worth_packing) {
    pack_panel(p, how.transpose_b, first, end, buffer);
  }
  for (; row < row_end; row += kTileRows) {
    const size_t count = least(kTileRows, row_end - row);
    const size_t from = how.a_shape == Triangle::upper ? most(first, past(row, depth)) : first;
    const size_t to = how.a_shape == Triangle::lower ? least(end, past(row + count, depth)) : end;
    if (from < to || depth == 0) multiply_rows(p, row, count, from, to);
  }
}

/// sums += rows [k, k + Depth) of b, weighted by the single row of a.
template <class T, size_t Depth>
IFC_INLINE void add_weighted_rows(const Operands<T>& p, size_t k, T* sums) {
  Vector<T> weights[Depth];
  IFC_UNROLL
  for (size_t i = 0; i < Depth; ++i) weights[i] = splat(p.a[(k + i) * p.a_depth_step]);
  const T* b = p.b + k * p.b_stride;
  _Pragma("GCC unroll 2") for (size_t j = 0; j < p.cols; j += kLanes<T>) {
    Vector<T> sum = load(sums + j);
    IFC_UNROLL
    for (size_t i = 0; i < Depth; ++i)
      sum = multiply_add(weights[i], load(b + i * p.b_stride + j), sum);
    store(sums + j, sum);
  }
}

/// A long single row uses each value of b once, so it streams along b's rows, a few at a time, as
/// the prefetcher likes. Its columns are whole vectors.
template <class T>
void multiply_single_row(const Operands<T> p, T* sums) {
  constexpr size_t kStreams = kVectorBytes == 64 ? 2 : 4;
  for (size_t j = 0; j < p.cols; j += kLanes<T>) store(sums + j, Vector<T>{});
  size_t k = 0;
  for (; k + kStreams <= p.depth; k += kStreams) add_weighted_rows<T, kStreams>(p, k, sums);
  for (; k < p.depth; ++k) add_weighted_rows<T, 1>(p, k, sums);
  for (size_t j = 0; j < p.cols; j += kLanes<T>) {
    const Vector<T> old = load(p.beta == 0 ? kZeros<T> : p.addend + j);
    store(p.c + j, multiply_add(alpha_at(p, j, kLanes<T>), load(sums + j), p.beta * old));
  }
}

template <class T>
void multiply_operands(const Operands<T>& p, const Product& how) {
  constexpr size_t kPanelWidth = kTileVectors * kLanes<T>;
  constexpr size_t kBufferSize = kDepth * kPanelWidth;
  alignas(64) T buffer[kBufferSize];
  const bool long_row = p.rows == 1 && !how.transpose_b && p.cols > 4 * kPanelWidth;
  const size_t streamed = long_row ? p.cols / kLanes<T> * kLanes<T> : 0;
  for (size_t depth = 0; depth == 0 || depth < p.depth; depth += kDepth) {
    for (size_t col = 0; col < streamed; col += kBufferSize) {
      multiply_single_row(part_of(p, false, depth, col, least(kBufferSize, streamed - col)),
                          buffer);
    }
    for (size_t row = 0; row < p.rows; row += kRowBlock) {
      for (size_t col = streamed; col < p.cols; col += kPanelWidth) {
        multiply_panel(p, how, depth, col, row, least(row + kRowBlock, p.rows), buffer);
      }
    }
  }
}

template <class T>
Operands<T> operands_of(const MatrixView<const T>& a, const MatrixView<const T>& b,
                        const MatrixView<T>& c, const Product& how) {
  return {.rows = c.rows,
          .cols = c.cols,
          .depth = how.transpose_a ? a.rows : a.cols,
          .a = a.data,
          .a_row_step = how.transpose_a ? 1 : a.stride,
          .a_depth_step = how.transpose_a ? a.stride : 1,
          .b = b.data,
          .b_stride = b.stride,
          .c = c.data,
          .c_stride = c.stride,
          .addend = c.data,
          .addend_stride = c.stride,
          .alpha = static_cast<T>(how.alpha),
          .beta = static_cast<T>(how.beta)};
}

}  // namespace ifc::kernels::IFC_SIMD
