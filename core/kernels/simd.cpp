// Compiled once for each instruction set, which IFC_SIMD names.
#ifndef IFC_SIMD
#define IFC_SIMD baseline
#endif

#include "kernels/dispatch.hpp"
#include "kernels/simd/basis.hpp"
#include "kernels/simd/functions.hpp"
#include "kernels/simd/product.hpp"
#include "kernels/simd/spline.hpp"
#include "kernels/simd/table.hpp"

namespace ifc::kernels {

using namespace IFC_SIMD;

template <InstructionSet Set>
void Simd<Set>::multiply(const ConstView& a, const ConstView& b, const View& c,
                         const Product& how) {
  multiply_operands(operands_of(a, b, c, how), how);
}

template <InstructionSet Set>
void Simd<Set>::multiply(const ConstFloatView& a, const ConstFloatView& b, const FloatView& c,
                         const Product& how) {
  multiply_operands(operands_of(a, b, c, how), how);
}

template <InstructionSet Set>
void Simd<Set>::substitute(const ConstView& upper, const View& b, bool transposed) {
  constexpr size_t kRows = kSubstitutionRows;
  // Both cases become a forward substitution: U itself is lower once its order is reversed.
  const size_t n = upper.rows;
  double* rows[kRows];
  double lower[kRows][kRows];
  for (size_t i = 0; i < n; ++i) {
    const size_t own = transposed ? i : n - 1 - i;
    rows[i] = b.data + own * b.stride;
    lower[i][i] = 1 / upper.data[own * upper.stride + own];
    for (size_t j = 0; j < i; ++j) {
      lower[i][j] = upper.data[transposed ? j * upper.stride + i : own * upper.stride + n - 1 - j];
    }
  }
  for (size_t col = 0, cols = b.cols; col < cols; col += kLanes<double>) {
    const size_t lanes = least(kLanes<double>, cols - col);
    Doubles x[kRows];
    IFC_UNROLL
    for (size_t i = 0; i < kRows; ++i) {
      if (i == n) break;
      x[i] = load(rows[i] + col, lanes);
      IFC_UNROLL
      for (size_t j = 0; j < i; ++j) x[i] -= lower[i][j] * x[j];
      x[i] *= lower[i][i];
      store(rows[i] + col, x[i], lanes);
    }
  }
}

template <InstructionSet Set>
void Simd<Set>::transpose(const ConstView& a, const View& result) {
  transpose_block(a.data, a.stride, a.rows, a.cols, result.data, result.stride);
}

template <InstructionSet Set>
void Simd<Set>::dense(const ConstView& x, const ConstView& weights, const double* bias,
                      const View& y, Activation activation) {
  constexpr Product kAddBias{.beta = 1};
  Operands<double> p = operands_of(x, weights, y, kAddBias);
  p.addend = bias;
  p.addend_stride = 0;
  multiply_operands(p, kAddBias);
  if (activation == Activation::none) return;
  if (y.stride == y.cols) return tanh(y.data, y.data, y.rows * y.cols);
  for (size_t i = 0; i < y.rows; ++i) tanh(y.data + i * y.stride, y.data + i * y.stride, y.cols);
}

template <InstructionSet Set>
void Simd<Set>::add_rows(const ConstView& a, double* sums) {
  constexpr double kOne = 1;
  constexpr Product kAccumulate{.transpose_a = true, .beta = 1};
  multiply({&kOne, a.rows, 1, 0}, a, {sums, 1, a.cols, 0}, kAccumulate);
}

template <InstructionSet Set>
void Simd<Set>::tanh_backward(const double* y, double* gradient, size_t count) {
  const auto through_tanh = [](Doubles t, Doubles g) { return g * (1 - t * t); };
  map(count, gradient, through_tanh, y, gradient);
}

template <InstructionSet Set>
void Simd<Set>::tanh(const double* x, double* y, size_t count) {
  const auto function = [](Doubles v) __attribute__((always_inline)) { return tanh_of(v); };
  map(count, y, function, x);
}

template <InstructionSet Set>
void Simd<Set>::exp(const double* x, double* y, size_t count) {
  const auto function = [](Doubles v) __attribute__((always_inline)) { return exp_of(v); };
  map(count, y, function, x);
}

template <InstructionSet Set>
void Simd<Set>::sqrt(const double* x, double* y, size_t count) {
  const auto function = [](Doubles v) __attribute__((always_inline)) { return sqrt_of(v); };
  map(count, y, function, x);
}

template <InstructionSet Set>
double Simd<Set>::dot(const double* x, const double* y, size_t count) {
  return dot_of(x, y, count);
}

template <InstructionSet Set>
double Simd<Set>::dot(const float* x, const float* y, size_t count) {
  return dot_of(x, y, count);
}

template <InstructionSet Set>
void Simd<Set>::combine(double alpha, const double* x, double beta, const double* y, double* result,
                        size_t count) {
  const auto sum = [=](Doubles u, Doubles v) { return alpha * u + beta * v; };
  map(count, result, sum, x, y);
}

template <InstructionSet Set>
void Simd<Set>::multiply_entries(const double* x, const double* y, double* result, size_t count) {
  const auto product = [](Doubles u, Doubles v) { return u * v; };
  map(count, result, product, x, y);
}

template <InstructionSet Set>
void Simd<Set>::add_entry_products(double alpha, const double* x, const double* y, double* result,
                                   size_t count) {
  const auto add_product = [=](Doubles u, Doubles v, Doubles w) { return w + alpha * u * v; };
  map(count, result, add_product, x, y, result);
}

template <InstructionSet Set>
void Simd<Set>::multiply_by_factor(const Factor& factor, const double* centres, double* product,
                                   double* rbfs, size_t count) {
  const auto [flat, slope, rbf, z] = factor;
  for (size_t i = 0; i < count; i += kLanes<double>) {
    const size_t lanes = least(kLanes<double>, count - i);
    const Doubles c = load(centres + i, lanes);
    const Doubles e = exp_of((z - c) * (c - z));
    store(product + i, load(product + i, lanes) * (flat + slope * z * c + rbf * e), lanes);
    store(rbfs + i, load(rbfs + i, lanes) * e, lanes);
  }
}

template <InstructionSet Set>
FactorSums Simd<Set>::factor_backward(const Factor& factor, const double* centres,
                                      const double* moves, const double* by_product,
                                      const double* by_rbfs, size_t count) {
  const auto [flat, slope, rbf, z] = factor;
  Doubles p_c{}, p_e{}, p_moves{}, m_d_d{}, m_d{}, m_d_moves{};
  for (size_t i = 0; i < count; i += kLanes<double>) {
    const size_t lanes = least(kLanes<double>, count - i);
    const Doubles c = load(centres + i, lanes);
    const Doubles move = load(moves + i, lanes);
    const Doubles d = z - c;
    const Doubles e = exp_of(-d * d);
    const Doubles f = flat + slope * z * c + rbf * e;
    const Doubles p = f == Doubles{} ? f : load(by_product + i, lanes) / f;
    const Doubles pull = (p * rbf * e + load(by_rbfs + i, lanes)) * d;
    p_c += p * c;
    p_e += p * e;
    p_moves += p * move;
    m_d_d += pull * d;
    m_d += pull;
    m_d_moves += pull * move;
  }
  return {sum_of_lanes(p_c),   sum_of_lanes(p_e), sum_of_lanes(p_moves),
          sum_of_lanes(m_d_d), sum_of_lanes(m_d), sum_of_lanes(m_d_moves)};
}

template <InstructionSet Set>
void Simd<Set>::multiply_in_units(const ConstFloatView& scores, const ConstFloatView& basis,
                                  const Units& units, const FloatView& fields) {
  multiply_basis(scores, basis, units, fields);
}

template <InstructionSet Set>
void Simd<Set>::pack_panels(const ConstFloatView& basis, float* panels) {
  for (size_t col = 0; col < basis.cols; col += kBasisPanel) {
    for (size_t k = 0; k < basis.rows; ++k, panels += kBasisPanel) {
      __builtin_memcpy(panels, basis.data + k * basis.stride + col, kBasisPanel * sizeof(float));
    }
  }
}

template <InstructionSet Set>
void Simd<Set>::multiply_panels_in_units(const float* scores, size_t depth, const float* panels,
                                         const Units& units, float* y, size_t count) {
  for (size_t col = 0; col < count; col += kBasisPanel) {
    multiply_basis_panel(scores, depth, panels + col * depth, units, col, y);
  }
}

template <InstructionSet Set>
void Simd<Set>::restore_units(const Units& units, const float* field, double* y, size_t count) {
  constexpr size_t kWidth = kLanes<double>;

  const auto [a, mean, b, weight] = units;
  size_t j = 0;
  for (; j + kWidth <= count; j += kWidth) {
    HalfFloats weights;
    HalfFloats values;
    __builtin_memcpy(&weights, weight + j, sizeof weights);
    __builtin_memcpy(&values, field + j, sizeof values);
    store(y + j, a * load(mean + j) + b * __builtin_convertvector(weights * values, Doubles));
  }
  for (; j < count; ++j) y[j] = a * mean[j] + b * (weight[j] * field[j]);
}

template <InstructionSet Set>
void Simd<Set>::look_up(const CubicTable& table, const float* x, float* y, size_t count) {
  const CubicTable own = table;
  size_t i = 0;
  for (; i + 4 <= count; i += 4) look_up_quad(own, x + i, y + i, 4);
  for (; i < count; ++i) look_up_quad(own, x + i, y + i, 1);
}

template <InstructionSet Set>
void Simd<Set>::look_up_backward(const CubicTable& table, const float* x, const float* y_gradient,
                                 float* x_gradient, float* table_gradient, size_t count) {
  const CubicTable own = table;
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    look_up_quad_backward(own, x + i, y_gradient + i, x_gradient + i, table_gradient, 4);
  }
  for (; i < count; ++i) {
    look_up_quad_backward(own, x + i, y_gradient + i, x_gradient + i, table_gradient, 1);
  }
}

template <InstructionSet Set>
void Simd<Set>::sample_spline(const SplineBox& box, const ConstFloatView& splines,
                              const ConstFloatView& points, size_t slope_axis,
                              const FloatView& values) {
  SplineTaps taps;
  float sums[SplineTaps::kPoints];
  for (size_t first = 0; first < points.cols; first += SplineTaps::kPoints) {
    const size_t count = least(SplineTaps::kPoints, points.cols - first);
    for (size_t k = 0; k < box.axes; ++k)
      taps.find(box, k, points.data + k * points.stride + first, count, k == slope_axis);
    for (size_t i = 0; i < splines.rows; ++i) {
      float* own = values.data + i * values.stride + first;
      taps.sum(box, splines.data + i * splines.stride, count, count % 4 == 0 ? own : sums);
      if (count % 4 != 0) __builtin_memcpy(own, sums, count * sizeof(float));
    }
  }
}

template <InstructionSet Set>
void Simd<Set>::adam(const AdamStep& step, const double* gradient, double* mean, double* square,
                     double* parameters, size_t count) {
  const auto [mean_decay, square_decay, rate, epsilon] = step;
  for (size_t i = 0; i < count; i += kLanes<double>) {
    const size_t lanes = least(kLanes<double>, count - i);
    const Doubles g = load(gradient + i, lanes);
    const Doubles m = mean_decay * load(mean + i, lanes) + (1 - mean_decay) * g;
    const Doubles s = square_decay * load(square + i, lanes) + (1 - square_decay) * g * g;
    store(mean + i, m, lanes);
    store(square + i, s, lanes);
    store(parameters + i, load(parameters + i, lanes) - rate * m / (sqrt_of(s) + epsilon), lanes);
  }
}

template struct Simd<InstructionSet::IFC_SIMD>;

}  // namespace ifc::kernels
