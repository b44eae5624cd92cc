// What one core of this machine can do at best, with the vectors that the kernels use.
#include <string>

#include "kernels/dispatch.hpp"
#include "workload.hpp"

namespace ifc::speed {
namespace {

template <std::size_t Bytes>
struct Wide {
  typedef double Doubles __attribute__((vector_size(Bytes)));         // NOLINT(modernize-use-using)
  typedef long Words __attribute__((vector_size(Bytes), may_alias));  // NOLINT(modernize-use-using)
};

/// Independent chains of multiply-adds in registers. Returns how many it did.
struct MultiplyAdds {
  template <std::size_t Bytes>
  [[nodiscard, gnu::always_inline]] std::size_t run() const {
    constexpr std::size_t kChains = 14;
    constexpr std::size_t kRounds = 10'000;
    typename Wide<Bytes>::Doubles chains[kChains] = {};
    for (std::size_t i = 0; i < kChains; ++i) chains[i] += static_cast<double>(i);
    for (std::size_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 14
      for (auto& chain : chains) chain = chain * 0.999 + 0.5;
    }
    for (std::size_t i = 1; i < kChains; ++i) chains[0] += chains[i];
    auto total = chains[0];
    benchmark::DoNotOptimize(total);
    return kChains * kRounds * Bytes / sizeof(double);
  }
};

/// Loads every byte once. Returns how many.
struct ReadOnce {
  const Matrix<float>& values;

  template <std::size_t Bytes>
  [[nodiscard, gnu::always_inline]] std::size_t run() const {
    using Words = typename Wide<Bytes>::Words;
    const auto* words = reinterpret_cast<const Words*>(values.data());
    const std::size_t count = values.size() * sizeof(float) / Bytes;
    Words seen[4] = {};
    for (std::size_t i = 0; i + 4 <= count; i += 4) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < 4; ++j) seen[j] ^= words[i + j];
    }
    Words all = seen[0] ^ seen[1] ^ seen[2] ^ seen[3];
    benchmark::DoNotOptimize(all);
    return count * Bytes;
  }
};

#ifdef IFC_X86_KERNELS
template <class Loop>
[[gnu::target("avx512f,fma")]] std::size_t run_avx512(const Loop& loop) {
  return loop.template run<64>();
}
template <class Loop>
[[gnu::target("avx2,fma")]] std::size_t run_avx2(const Loop& loop) {
  return loop.template run<32>();
}
#endif

template <class Loop>
std::size_t run_widest(const Loop& loop) {
#ifdef IFC_X86_KERNELS
  if (kernels::widest_instruction_set() == kernels::InstructionSet::avx512) return run_avx512(loop);
  if (kernels::widest_instruction_set() == kernels::InstructionSet::avx2) return run_avx2(loop);
#endif
  return loop.template run<16>();
}

void peak_multiply_adds(benchmark::State& state) {
  repeat(state, [] { run_widest(MultiplyAdds{}); });
  count_multiply_adds(state, run_widest(MultiplyAdds{}));
  state.SetLabel(std::string(kernels::instruction_set_name()));
}

void read_floats(benchmark::State& state, std::size_t rows, std::size_t cols) {
  const Matrix<float> values = filled<float>(rows, cols);
  repeat(state, [&] { run_widest(ReadOnce{values}); });
  state.counters["bytes"] = static_cast<double>(run_widest(ReadOnce{values}));
}

void read_kilobytes(benchmark::State& state) {
  read_floats(state, static_cast<std::size_t>(state.range(0)), 1024 / sizeof(float));
}

void read_basis(benchmark::State& state) { read_floats(state, heat_basis_rows(), kHeatNodes); }

BENCHMARK(peak_multiply_adds);
BENCHMARK(read_kilobytes)->Arg(16)->Arg(256)->Arg(4096);
BENCHMARK(read_basis);

}  // namespace
}  // namespace ifc::speed
