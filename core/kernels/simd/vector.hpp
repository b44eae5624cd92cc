#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define IFC_UNROLL _Pragma("GCC unroll 16")
#define IFC_INLINE [[gnu::always_inline]] inline

/// The namespace is named for the instruction set, so no two builds of this code share a symbol.
namespace ifc::kernels::IFC_SIMD {

using std::size_t;

#if defined(__AVX512F__)
inline constexpr size_t kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr size_t kVectorBytes = 32;
#else
inline constexpr size_t kVectorBytes = 16;
#endif

using Doubles = double __attribute__((vector_size(kVectorBytes)));
using Floats = float __attribute__((vector_size(kVectorBytes)));
using HalfFloats = float __attribute__((vector_size(kVectorBytes / 2)));
using Words = std::uint64_t __attribute__((vector_size(kVectorBytes)));

Doubles vector_of(double);
Floats vector_of(float);
template <class T>
using Vector = decltype(vector_of(T{}));
template <class T>
inline constexpr size_t kLanes = kVectorBytes / sizeof(T);

IFC_INLINE size_t least(size_t a, size_t b) { return a < b ? a : b; }
IFC_INLINE size_t most(size_t a, size_t b) { return a > b ? a : b; }

template <class T>
IFC_INLINE Vector<T> splat(T value) {
  return value - Vector<T>{};
}

template <class T>
IFC_INLINE Vector<T> load(const T* from) {
  Vector<T> v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <class T>
IFC_INLINE void store(T* to, Vector<T> v) {
  __builtin_memcpy(to, &v, sizeof v);
}

// These touch only the first `count` lanes, up to all of them. A load zeroes the others.
#ifdef __AVX512F__
inline constexpr bool kMaskedLoads = true;
IFC_INLINE Doubles load(const double* from, size_t count) {
  return _mm512_maskz_loadu_pd(static_cast<__mmask8>((1U << count) - 1), from);
}
IFC_INLINE Floats load(const float* from, size_t count) {
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from);
}
IFC_INLINE void store(double* to, Doubles v, size_t count) {
  _mm512_mask_storeu_pd(to, static_cast<__mmask8>((1U << count) - 1), v);
}
IFC_INLINE void store(float* to, Floats v, size_t count) {
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), v);
}
#else
inline constexpr bool kMaskedLoads = false;
template <class T>
IFC_INLINE Vector<T> load(const T* from, size_t count) {
  if (count == kLanes<T>) return load(from);
  Vector<T> v{};
  IFC_UNROLL
  for (size_t i = 0; i + 1 < kLanes<T>; ++i) {
    if (i < count) v[i] = from[i];
  }
  return v;
}
template <class T>
IFC_INLINE void store(T* to, Vector<T> v, size_t count) {
  if (count == kLanes<T>) return store(to, v);
  IFC_UNROLL
  for (size_t i = 0; i + 1 < kLanes<T>; ++i) {
    if (i < count) to[i] = v[i];
  }
}
#endif

/// a b + c. Left to itself the compiler fuses some of these and not others, and an entry's
/// rounding would depend on its place in a tile.
template <class V>
IFC_INLINE V multiply_add(V a, V b, V c) {
  [[maybe_unused]] constexpr bool kDouble = sizeof(a[0]) == sizeof(double);
#if defined(__AVX512F__)
  if constexpr (kDouble) return _mm512_fmadd_pd(a, b, c);
  if constexpr (!kDouble) return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__) && defined(__FMA__)
  if constexpr (kDouble) return _mm256_fmadd_pd(a, b, c);
  if constexpr (!kDouble) return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
  if constexpr (kDouble) return V(vfmaq_f64(float64x2_t(c), float64x2_t(a), float64x2_t(b)));
  if constexpr (!kDouble) return V(vfmaq_f32(float32x4_t(c), float32x4_t(a), float32x4_t(b)));
#else
  return a * b + c;
#endif
}

/// Alternates the lanes of a and b, from lane `First` of each.
template <size_t First, class V, size_t... Lane>
IFC_INLINE V interleave(V a, V b, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * sizeof...(Lane))...);
}

/// As many perfect shuffles as the width has bits.
template <class V, size_t Width>
IFC_INLINE void transpose_registers(V (&rows)[Width]) {
  constexpr std::make_index_sequence<Width> kEachLane;
  IFC_UNROLL
  for (int round = 0; round < __builtin_ctz(Width); ++round) {
    V shuffled[Width];
    IFC_UNROLL
    for (size_t i = 0; i < Width / 2; ++i) {
      shuffled[2 * i] = interleave<0>(rows[i], rows[i + Width / 2], kEachLane);
      shuffled[2 * i + 1] = interleave<Width / 2>(rows[i], rows[i + Width / 2], kEachLane);
    }
    IFC_UNROLL
    for (size_t i = 0; i < Width; ++i) rows[i] = shuffled[i];
  }
}

/// `from` is (rows, cols).
template <class T>
void transpose_block(const T* from, size_t from_stride, size_t rows, size_t cols, T* to,
                     size_t to_stride) {
  constexpr size_t kWidth = kLanes<T>;
  for (size_t row = 0; row < rows; row += kWidth) {
    const size_t height = least(kWidth, rows - row);
    for (size_t col = 0; col < cols; col += kWidth) {
      const size_t width = least(kWidth, cols - col);
      Vector<T> square[kWidth];
      IFC_UNROLL
      for (size_t i = 0; i < kWidth; ++i) {
        square[i] = load(from + (row + least(i, height - 1)) * from_stride + col, width);
      }
      transpose_registers(square);
      IFC_UNROLL
      for (size_t j = 0; j < kWidth; ++j) {
        if (j < width) store(to + (col + j) * to_stride + row, square[j], height);
      }
    }
  }
}

}  // namespace ifc::kernels::IFC_SIMD
