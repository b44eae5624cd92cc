#pragma once

#include <cstddef>

#include "kernels/kernels.hpp"

namespace ifc::kernels {

enum class InstructionSet { baseline, avx2, avx512 };

/// The widest that this processor runs. It runs all narrower ones too.
InstructionSet widest_instruction_set();

/// kernels.hpp on one instruction set. Arguments are plain data, because a call to shared inline
/// code, even a span's, could leave the linker a copy with instructions that the processor lacks.
template <InstructionSet>
struct Simd {
  static void multiply(const ConstView& a, const ConstView& b, const View& c, const Product& how);
  static void multiply(const ConstFloatView& a, const ConstFloatView& b, const FloatView& c,
                       const Product& how);
  static void substitute(const ConstView& upper, const View& b, bool transposed);
  static void transpose(const ConstView& a, const View& result);
  static void dense(const ConstView& x, const ConstView& weights, const double* bias, const View& y,
                    Activation activation);
  static void add_rows(const ConstView& a, double* sums);
  static void tanh_backward(const double* y, double* gradient, std::size_t count);
  static void tanh(const double* x, double* y, std::size_t count);
  static void exp(const double* x, double* y, std::size_t count);
  static void sqrt(const double* x, double* y, std::size_t count);
  static double dot(const double* x, const double* y, std::size_t count);
  static double dot(const float* x, const float* y, std::size_t count);
  static void combine(double alpha, const double* x, double beta, const double* y, double* result,
                      std::size_t count);
  static void multiply_entries(const double* x, const double* y, double* result, std::size_t count);
  static void add_entry_products(double alpha, const double* x, const double* y, double* result,
                                 std::size_t count);
  static void multiply_by_factor(const Factor& factor, const double* centres, double* product,
                                 double* rbfs, std::size_t count);
  static FactorSums factor_backward(const Factor& factor, const double* centres,
                                    const double* moves, const double* by_product,
                                    const double* by_rbfs, std::size_t count);
  static void multiply_in_units(const ConstFloatView& scores, const ConstFloatView& basis,
                                const Units& units, const FloatView& fields);
  static void restore_units(const Units& units, const float* field, double* y, std::size_t count);
  static void pack_panels(const ConstFloatView& basis, float* panels);
  static void multiply_panels_in_units(const float* scores, std::size_t depth, const float* panels,
                                       const Units& units, float* y, std::size_t count);
  static void look_up(const CubicTable& table, const float* x, float* y, std::size_t count);
  static void look_up_backward(const CubicTable& table, const float* x, const float* y_gradient,
                               float* x_gradient, float* table_gradient, std::size_t count);
  static void sample_spline(const SplineBox& box, const ConstFloatView& splines,
                            const ConstFloatView& points, std::size_t slope_axis,
                            const FloatView& values);
  static void adam(const AdamStep& step, const double* gradient, double* mean, double* square,
                   double* parameters, std::size_t count);
};

/// Returns call(Simd<set>{}). The calls are direct, so the linker can drop unused kernels.
template <class Call>
auto on_instruction_set([[maybe_unused]] InstructionSet set, const Call& call) {
#ifdef IFC_X86_KERNELS
  if (set == InstructionSet::avx512) return call(Simd<InstructionSet::avx512>{});
  if (set == InstructionSet::avx2) return call(Simd<InstructionSet::avx2>{});
#endif
  return call(Simd<InstructionSet::baseline>{});
}

}  // namespace ifc::kernels
