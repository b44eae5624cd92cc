#include "kernels/dispatch.hpp"

#include <catch2/catch.hpp>
#include <cstdlib>
#include <string>

#ifdef IFC_X86_KERNELS
// The test presets that narrow the processor also say what must come of it.
TEST_CASE("The kernels use the widest instruction set, or the one that the preset forces") {
  std::string expected = "sse2";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) expected = "avx2";
  if (__builtin_cpu_supports("avx512dq")) expected = "avx512";
  if (const char* forced = std::getenv("IFC_EXPECTED_INSTRUCTION_SET")) expected = forced;
  CHECK(std::string(ifc::kernels::instruction_set_name()) == expected);
}
#endif
