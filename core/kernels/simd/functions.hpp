#pragma once

#include "kernels/simd/vector.hpp"

namespace ifc::kernels::IFC_SIMD {

/// result = function(inputs...), a vector at a time.
template <class Function, class... Inputs>
IFC_INLINE void map(size_t count, double* result, const Function& function, const Inputs*... in) {
  size_t i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>) {
    store(result + i, function(load(in + i)...));
  }
  if (i < count) store(result + i, function(load(in + i, count - i)...), count - i);
}

template <class V>
IFC_INLINE double sum_of_lanes(V v) {
  double total = 0;
  IFC_UNROLL
  for (size_t lane = 0; lane < sizeof v / sizeof v[0]; ++lane) total += v[lane];
  return total;
}

template <class T>
IFC_INLINE double dot_of(const T* x, const T* y, size_t count) {
  constexpr size_t kWidth = kLanes<T>;
  Vector<T> sums[4] = {};
  size_t i = 0;
  for (; i + 4 * kWidth <= count; i += 4 * kWidth) {
    IFC_UNROLL
    for (size_t j = 0; j < 4; ++j) sums[j] += load(x + i + j * kWidth) * load(y + i + j * kWidth);
  }
  Vector<T> sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  for (; i < count; i += kWidth) {
    const size_t lanes = least(kWidth, count - i);
    sum += load(x + i, lanes) * load(y + i, lanes);
  }
  return sum_of_lanes(sum);
}

/// NaN stays NaN.
IFC_INLINE Doubles clamp(Doubles x, double low, double high) {
  x = x < splat(low) ? splat(low) : x;
  return splat(high) < x ? splat(high) : x;
}

/// e^x = 2^n (1 + fraction).
struct SplitExponential {
  Words n;
  Doubles fraction;

  /// 2^(n + shift), written straight into the exponent's bits.
  [[nodiscard]] IFC_INLINE Doubles power_of_two(int shift) const {
    return __builtin_bit_cast(Doubles, (n + static_cast<std::uint64_t>(1023 + shift)) << 52);
  }
};

IFC_INLINE SplitExponential split_exponential(Doubles x) {
  // Adding this rounds to an integer, and leaves it in the low bits.
  constexpr double kRounder = 0x1.8p52;
  constexpr double kLog2E = 1.4426950408889634;
  constexpr double kLn2High = 0x1.62e42fee00000p-1;
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  const Doubles shifted = x * kLog2E + kRounder;
  const Doubles n = shifted - kRounder;
  const Doubles r = x - n * kLn2High - n * kLn2Low;

  // Taylor's series to r^12, for |r| <= ln(2) / 2, grouped to shorten the chain of dependencies.
  const Doubles r2 = r * r;
  const Doubles r4 = r2 * r2;
  const Doubles low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  const Doubles middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  const Doubles high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600);
  return {__builtin_bit_cast(Words, shifted), r + r2 * (low + r4 * (middle + r4 * high))};
}

IFC_INLINE Doubles exp_of(Doubles x) {
  constexpr double kUnderflow = -708;
  const SplitExponential e = split_exponential(clamp(x, kUnderflow, 710));
  // Halved, since 2^1024 is not a double although some of its multiples are.
  const Doubles half = e.power_of_two(-1);
  return x < splat(kUnderflow) ? Doubles{} : (half + half * e.fraction) * 2;
}

/// tanh x = (e^2x - 1) / (e^2x + 1), without cancellation near zero.
IFC_INLINE Doubles tanh_of(Doubles x) {
  const SplitExponential e = split_exponential(clamp(x + x, -40, 40));
  const Doubles power = e.power_of_two(0);
  const Doubles less_one = power * e.fraction + (power - 1);
  return less_one / (less_one + 2);
}

IFC_INLINE Doubles sqrt_of(Doubles x) {
#ifdef __AVX512F__
  return _mm512_maskz_sqrt_pd(0xff, x);
#else
  IFC_UNROLL
  for (size_t i = 0; i < kLanes<double>; ++i) x[i] = __builtin_sqrt(x[i]);
  return x;
#endif
}

}  // namespace ifc::kernels::IFC_SIMD
