#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

#include "ifc/model.hpp"
#include "numerics/matrix.hpp"
#include "numerics/random.hpp"

namespace ifc::speed {

template <class T>
Matrix<T> filled(std::size_t rows, std::size_t cols) {
  Random random(rows, cols);
  Matrix<T> matrix(rows, cols);
  for (T& value : matrix.values()) value = static_cast<T>(random.uniform(-1, 1));
  return matrix;
}

template <class Work>
void repeat(benchmark::State& state, const Work& work) {
  for ([[maybe_unused]] auto iteration : state) {
    work();
    benchmark::ClobberMemory();
  }
}

/// The useful work of one iteration, for kernel_tables.py to set against the peak.
inline void count_multiply_adds(benchmark::State& state, std::size_t count) {
  state.counters["multiply_adds"] = static_cast<double>(count);
}

/// The default model on the standard Heat study, trained once.
const Model& heat_model();
/// The rows of that model's output basis, which has a column for each node.
std::size_t heat_basis_rows();
inline constexpr std::size_t kHeatNodes = 4096;

}  // namespace ifc::speed
