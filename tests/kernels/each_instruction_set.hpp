#pragma once

#include <catch2/catch.hpp>

#include "kernels/dispatch.hpp"

namespace ifc::testing {

/// Calls check(simd) for every instruction set that this processor runs.
template <class Check>
void on_each_instruction_set(const Check& check) {
  for (int set = 0; set <= static_cast<int>(kernels::widest_instruction_set()); ++set) {
    INFO("instruction set " << set << " (0 baseline, 1 AVX2, 2 AVX-512)");
    kernels::on_instruction_set(static_cast<kernels::InstructionSet>(set), check);
  }
}

}  // namespace ifc::testing
