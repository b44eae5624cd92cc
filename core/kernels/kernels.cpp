#include "kernels/kernels.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

// glibc's view of the processor is preferred because GLIBC_TUNABLES can narrow it. The tests then
// run as on an older processor, the C library's mathematics included.
#if defined(IFC_X86_KERNELS) && __has_include(<sys/platform/x86.h>)
#ifndef _Bool
#define _Bool bool  // The header is C, and Clang does not supply this.
#endif
#include <sys/platform/x86.h>
#endif
#ifdef CPU_FEATURE_ACTIVE
#define IFC_HAS(glibc_name, compiler_name) CPU_FEATURE_ACTIVE(glibc_name)
#else
#define IFC_HAS(glibc_name, compiler_name) \
  (__builtin_cpu_init(), __builtin_cpu_supports(compiler_name))
#endif

namespace ifc::kernels {
namespace {

template <class Call>
auto on_widest(const Call& call) {
  return on_instruction_set(widest_instruction_set(), call);
}

}  // namespace

InstructionSet widest_instruction_set() {
#ifdef IFC_X86_KERNELS
  static const InstructionSet widest = [] {
    if (!IFC_HAS(AVX2, "avx2") || !IFC_HAS(FMA, "fma")) return InstructionSet::baseline;
    const bool wide = IFC_HAS(AVX512F, "avx512f") && IFC_HAS(AVX512DQ, "avx512dq");
    return wide ? InstructionSet::avx512 : InstructionSet::avx2;
  }();
  return widest;
#else
  return InstructionSet::baseline;
#endif
}

std::string_view instruction_set_name() {
  if (widest_instruction_set() == InstructionSet::avx512) return "avx512";
  if (widest_instruction_set() == InstructionSet::avx2) return "avx2";
#if defined(__wasm_simd128__)
  return "simd128";
#elif defined(__ARM_NEON)
  return "neon";
#elif defined(__SSE2__)
  return "sse2";
#else
  return "portable";
#endif
}

void multiply(ConstView a, ConstView b, View c, const Product& product) {
  on_widest([&](auto simd) { simd.multiply(a, b, c, product); });
}

void multiply(ConstFloatView a, ConstFloatView b, FloatView c, const Product& product) {
  on_widest([&](auto simd) { simd.multiply(a, b, c, product); });
}

void gram_of_rows(ConstView a, View c) {
  multiply(a, a, c, {.transpose_b = true, .result = Triangle::lower});
  mirror_lower(c);
}

void gram_of_columns(ConstView a, View c) {
  multiply(a, a, c, {.transpose_a = true, .result = Triangle::lower});
  mirror_lower(c);
}

void substitute(ConstView upper, View b, bool transposed) {
  on_widest([&](auto simd) { simd.substitute(upper, b, transposed); });
}

void transpose(ConstView a, View result) {
  on_widest([&](auto simd) { simd.transpose(a, result); });
}

void mirror_lower(View a) {
  constexpr std::size_t kBand = 8;
  for (std::size_t first = 0; first < a.rows; first += kBand) {
    const std::size_t end = std::min(first + kBand, a.rows);
    transpose(a.block(first, 0, end - first, first), a.block(0, first, first, end - first));
    for (std::size_t i = first; i < end; ++i) {
      for (std::size_t j = first; j < i; ++j) a(j, i) = a(i, j);
    }
  }
}

void dense(ConstView x, ConstView weights, std::span<const double> bias, View y,
           Activation activation) {
  on_widest([&](auto simd) { simd.dense(x, weights, bias.data(), y, activation); });
}

void tanh_backward(ConstView y, View gradient) {
  const bool contiguous = y.stride == y.cols && gradient.stride == y.cols;
  const std::size_t pieces = contiguous ? 1 : y.rows;
  const std::size_t count = contiguous ? y.rows * y.cols : y.cols;
  for (std::size_t i = 0; i < pieces; ++i) {
    on_widest([&](auto simd) { simd.tanh_backward(y.row(i), gradient.row(i), count); });
  }
}

void add_rows(ConstView a, std::span<double> sums) {
  on_widest([&](auto simd) { simd.add_rows(a, sums.data()); });
}

void exp(std::span<const double> x, std::span<double> y) {
  on_widest([&](auto simd) { simd.exp(x.data(), y.data(), x.size()); });
}

void multiply_by_factor(const Factor& factor, std::span<const double> centres,
                        std::span<double> product, std::span<double> rbfs) {
  on_widest([&](auto simd) {
    simd.multiply_by_factor(factor, centres.data(), product.data(), rbfs.data(), centres.size());
  });
}

FactorSums factor_backward(const Factor& factor, std::span<const double> centres,
                           std::span<const double> moves, std::span<const double> by_product,
                           std::span<const double> by_rbfs) {
  return on_widest([&](auto simd) {
    return simd.factor_backward(factor, centres.data(), moves.data(), by_product.data(),
                                by_rbfs.data(), centres.size());
  });
}

void sqrt(std::span<const double> x, std::span<double> y) {
  on_widest([&](auto simd) { simd.sqrt(x.data(), y.data(), x.size()); });
}

double dot(std::span<const double> x, std::span<const double> y) {
  return on_widest([&](auto simd) { return simd.dot(x.data(), y.data(), x.size()); });
}

double dot(std::span<const float> x, std::span<const float> y) {
  return on_widest([&](auto simd) { return simd.dot(x.data(), y.data(), x.size()); });
}

void scale(double alpha, std::span<const double> x, std::span<double> result) {
  combine(alpha, x, 0, x, result);
}

void axpy(double alpha, std::span<const double> x, std::span<double> y) {
  combine(alpha, x, 1, y, y);
}

void combine(double alpha, std::span<const double> x, double beta, std::span<const double> y,
             std::span<double> result) {
  on_widest(
      [&](auto simd) { simd.combine(alpha, x.data(), beta, y.data(), result.data(), x.size()); });
}

void multiply_entries(std::span<const double> x, std::span<const double> y,
                      std::span<double> result) {
  on_widest([&](auto simd) { simd.multiply_entries(x.data(), y.data(), result.data(), x.size()); });
}

void add_entry_products(double alpha, std::span<const double> x, std::span<const double> y,
                        std::span<double> result) {
  on_widest([&](auto simd) {
    simd.add_entry_products(alpha, x.data(), y.data(), result.data(), x.size());
  });
}

void multiply_in_units(ConstFloatView scores, ConstFloatView basis, const Units& units,
                       FloatView y) {
  on_widest([&](auto simd) { simd.multiply_in_units(scores, basis, units, y); });
}

void restore_units(const Units& units, std::span<const float> field, std::span<double> y) {
  on_widest([&](auto simd) { simd.restore_units(units, field.data(), y.data(), y.size()); });
}

void pack_panels(ConstFloatView basis, std::span<float> panels) {
  on_widest([&](auto simd) { simd.pack_panels(basis, panels.data()); });
}

void multiply_panels_in_units(std::span<const float> scores, std::span<const float> panels,
                              const Units& units, std::span<float> y) {
  on_widest([&](auto simd) {
    simd.multiply_panels_in_units(scores.data(), scores.size(), panels.data(), units, y.data(),
                                  y.size());
  });
}

void look_up(const CubicTable& table, std::span<const float> x, std::span<float> y) {
  on_widest([&](auto simd) { simd.look_up(table, x.data(), y.data(), x.size()); });
}

void look_up_backward(const CubicTable& table, std::span<const float> x,
                      std::span<const float> y_gradient, std::span<float> x_gradient,
                      std::span<float> table_gradient) {
  on_widest([&](auto simd) {
    simd.look_up_backward(table, x.data(), y_gradient.data(), x_gradient.data(),
                          table_gradient.data(), x.size());
  });
}

void sample_spline(const SplineBox& box, ConstFloatView splines, ConstFloatView points,
                   std::size_t slope_axis, FloatView values) {
  on_widest([&](auto simd) { simd.sample_spline(box, splines, points, slope_axis, values); });
}

void adam(const AdamStep& step, std::span<const double> gradient, std::span<double> mean,
          std::span<double> square, std::span<double> parameters) {
  on_widest([&](auto simd) {
    simd.adam(step, gradient.data(), mean.data(), square.data(), parameters.data(),
              gradient.size());
  });
}

}  // namespace ifc::kernels
