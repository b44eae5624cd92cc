#pragma once

#include "kernels/simd/product.hpp"

// The last step of a prediction: scores times the basis, in physical units.
namespace ifc::kernels::IFC_SIMD {

inline constexpr size_t kBasisPanelVectors = 2 * kTileRows;
inline constexpr size_t kBasisPanel = kBasisPanelVectors * kLanes<float>;
static_assert(kPanelMultiple % kBasisPanel == 0);

/// Rounds a mean to floats, for `count` columns from `col`. Writes whole half vectors.
IFC_INLINE void write_offsets(const Units& units, size_t col, size_t count, float* offsets) {
  const double a = units.a;
  const double* mean = units.mean + col;
  for (size_t j = 0; j < count; j += kLanes<double>) {
    const Doubles wide = a * load(mean + j, least(kLanes<double>, count - j));
    const HalfFloats rounded = __builtin_convertvector(wide, HalfFloats);
    __builtin_memcpy(offsets + j, &rounded, sizeof rounded);
  }
}

inline void multiply_basis(const ConstFloatView& scores, const ConstFloatView& basis,
                           const Units& units, const FloatView& fields) {
  constexpr size_t kColumns = 4608;  // Whole tiles.
  constexpr Product kAddOffsets{.beta = 1};
  alignas(64) float offsets[kColumns];
  for (size_t col = 0; col < fields.cols; col += kColumns) {
    Operands<float> p = operands_of(scores, basis, fields, kAddOffsets);
    p.cols = least(kColumns, fields.cols - col);
    p.b += col;
    p.c += col;
    p.alpha = static_cast<float>(units.b);
    p.column_scale = units.weight + col;
    p.addend = offsets;
    p.addend_stride = 0;
    write_offsets(units, col, p.cols, offsets);
    multiply_operands(p, kAddOffsets);
  }
}

/// Columns [col, col + kBasisPanel) of one run, from a contiguous (depth, kBasisPanel) panel.
IFC_INLINE void multiply_basis_panel(const float* scores, size_t depth, const float* panel,
                                     const Units& units, size_t col, float* y) {
  constexpr size_t kWidth = kLanes<float>;
  alignas(64) float offsets[kBasisPanel];
  write_offsets(units, col, kBasisPanel, offsets);
  Floats sums[kBasisPanelVectors];
  IFC_UNROLL
  for (Floats& sum : sums) sum = Floats{};
  for (size_t k = 0; k < depth; ++k, panel += kBasisPanel) {
    const Floats score = splat(scores[k]);
    IFC_UNROLL
    for (size_t j = 0; j < kBasisPanelVectors; ++j) {
      sums[j] = multiply_add(score, load(panel + j * kWidth), sums[j]);
    }
  }
  const auto gain = static_cast<float>(units.b);
  const float* weight = units.weight + col;
  IFC_UNROLL
  for (size_t j = 0; j < kBasisPanelVectors; ++j) {
    store(y + col + j * kWidth,
          multiply_add(gain * load(weight + j * kWidth), sums[j], load(offsets + j * kWidth)));
  }
}

}  // namespace ifc::kernels::IFC_SIMD
