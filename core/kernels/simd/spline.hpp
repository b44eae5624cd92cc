#pragma once

#include "kernels/simd/table.hpp"

namespace ifc::kernels::IFC_SIMD {

/// For a block of points: where their coefficients start, and the four weights along each axis.
struct SplineTaps {
  static constexpr size_t kPoints = 64;
  using Indices = std::int32_t __attribute__((vector_size(kVectorBytes)));

  alignas(kVectorBytes) float weights[3][4][kPoints];
  alignas(kVectorBytes) std::int32_t corners[kPoints];

  /// Call for each axis in turn. It fills whole vectors.
  void find(const SplineBox& box, size_t axis, const float* points, size_t count, bool as_slope) {
    const Floats last = splat(static_cast<float>(box.size[axis] - 4));
    const float start = box.start[axis], gain = box.gain[axis];
    const auto size = static_cast<std::int32_t>(box.size[axis]);
    for (size_t j = 0; j < count; j += kLanes<float>) {
      const size_t left = count - j;
      const Floats free =
          ((left < kLanes<float> ? load(points + j, left) : load(points + j)) - start) * gain;
      Floats at = free > 0 ? free : Floats{};
      at = at < last + 1 ? at : last + 1;
      Indices first = __builtin_convertvector(at < last ? at : last, Indices), before{};
      const Floats t = at - __builtin_convertvector(first, Floats), u = 1 - t;
      if (axis > 0) __builtin_memcpy(&before, corners + j, sizeof before);
      first += before * size;
      __builtin_memcpy(corners + j, &first, sizeof first);
      float(&own)[4][kPoints] = weights[axis];
      if (as_slope) {
        const Floats half = at == free ? splat(gain / 2) : Floats{};
        store(own[0] + j, -half * u * u);
        store(own[1] + j, half * t * (3 * t - 4));
        store(own[2] + j, half * u * (4 - 3 * u));
        store(own[3] + j, half * t * t);
      } else {
        store(own[0] + j, u * u * u * (1.0F / 6));
        store(own[1] + j, t * t * (0.5F * t - 1) + 2.0F / 3);
        store(own[2] + j, u * u * (0.5F * u - 1) + 2.0F / 3);
        store(own[3] + j, t * t * t * (1.0F / 6));
      }
    }
  }

  /// Of the last axis's four neighbours, which are one load, over the axis before it.
  IFC_INLINE Quad sum_lines(const float* first, size_t line, size_t axis, size_t j) const {
    return weights[axis][0][j] * load_quad(first) + weights[axis][1][j] * load_quad(first + line) +
           (weights[axis][2][j] * load_quad(first + 2 * line) +
            weights[axis][3][j] * load_quad(first + 3 * line));
  }

  /// It fills whole quads.
  void sum(const SplineBox& box, const float* coefficients, size_t count, float* values) const {
    const size_t axes = box.axes, line = box.size[axes - 1], plane = box.size[1] * line;
    for (size_t j = 0; j < count; j += 4) {
      Quad rows[4]{};
      if (axes == 2) {
        IFC_UNROLL for (size_t p = 0; p < 4; ++p) rows[p] =
            sum_lines(coefficients + corners[j + p], line, 0, j + p);
      } else {
        for (size_t p = 0; p < 4; ++p) {
          const float* first = coefficients + corners[j + p];
          if (axes == 1) rows[p] = load_quad(first);
          for (size_t i = 0; i < 4 && axes == 3; ++i)
            rows[p] += weights[0][i][j + p] * sum_lines(first + i * plane, line, 1, j + p);
        }
      }
      transpose_registers(rows);
      const float(&own)[4][kPoints] = weights[axes - 1];
      store_quad(values + j,
                 rows[0] * load_quad(own[0] + j) + rows[1] * load_quad(own[1] + j) +
                     (rows[2] * load_quad(own[2] + j) + rows[3] * load_quad(own[3] + j)));
    }
  }
};

}  // namespace ifc::kernels::IFC_SIMD
