#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd/vector.hpp"

// Four look-ups at a time on every instruction set: a cubic's coefficients are one such vector,
// and four loads and a transposition are quicker than the wide gathers.
namespace ifc::kernels::IFC_SIMD {

using Quad = float __attribute__((vector_size(16)));
using QuadIndex = std::int32_t __attribute__((vector_size(16)));

IFC_INLINE Quad load_quad(const float* from, size_t count = 4) {
  Quad quad{};
  __builtin_memcpy(&quad, from, count * sizeof(float));
  return quad;
}

IFC_INLINE void store_quad(float* to, Quad quad, size_t count = 4) {
  __builtin_memcpy(to, &quad, count * sizeof(float));
}

struct FoundCubics {
  QuadIndex interval;
  Quad t;
  Quad of_power[4];
};

IFC_INLINE FoundCubics find_cubics(const CubicTable& table, Quad x) {
  const Quad place = (x - table.start) * table.intervals_per_unit;
  const Quad last = static_cast<float>(table.intervals - 1) - Quad{};
  const Quad above_first = place > Quad{} ? place : Quad{};  // Also sends NaN to the first.
  FoundCubics found;
  found.interval = __builtin_convertvector(above_first < last ? above_first : last, QuadIndex);
  found.t = place - __builtin_convertvector(found.interval, Quad);
  IFC_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    found.of_power[i] = load_quad(table.coefficients + 4 * static_cast<size_t>(found.interval[i]));
  }
  transpose_registers(found.of_power);
  return found;
}

IFC_INLINE void look_up_quad(const CubicTable& table, const float* x, float* y, size_t count) {
  const FoundCubics found = find_cubics(table, load_quad(x, count));
  const Quad t = found.t;
  const Quad* c = found.of_power;
  store_quad(y, c[0] + t * (c[1] + t * (c[2] + t * c[3])), count);
}

IFC_INLINE void look_up_quad_backward(const CubicTable& table, const float* x,
                                      const float* y_gradient, float* x_gradient,
                                      float* table_gradient, size_t count) {
  const FoundCubics found = find_cubics(table, load_quad(x, count));
  const Quad t = found.t;
  const Quad* c = found.of_power;
  const Quad pull = load_quad(y_gradient, count);
  const Quad slope = (c[1] + t * (2 * c[2] + 3 * t * c[3])) * table.intervals_per_unit;
  store_quad(x_gradient, load_quad(x_gradient, count) + pull * slope, count);

  Quad moments[4] = {pull, pull * t, pull * t * t, pull * t * t * t};
  transpose_registers(moments);
  IFC_UNROLL
  for (size_t i = 0; i < count; ++i) {
    float* sums =
        table_gradient + 4 * (kTableGradientCopies * static_cast<size_t>(found.interval[i]) + i);
    store_quad(sums, load_quad(sums) + moments[i]);
  }
}

}  // namespace ifc::kernels::IFC_SIMD
