# The simd files are compiled once for each instruction set, and dispatch.hpp chooses among them.
set(instruction_sets baseline)
if(NOT EMSCRIPTEN AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND instruction_sets avx2 avx512)
endif()
set(avx2_flags -mavx2 -mfma)
set(avx512_flags -mavx512f -mavx512dq -mfma)

ifc_library(kernels SOURCES kernels.cpp)
foreach(set IN LISTS instruction_sets)
  add_library(ifc_simd_${set} OBJECT simd.cpp cell_simd.cpp)
  ifc_configure(ifc_simd_${set})
  target_compile_definitions(ifc_simd_${set} PRIVATE IFC_SIMD=${set})
  # Unoptimised, the tiles leave their registers and a debug build runs a hundred times slower.
  target_compile_options(ifc_simd_${set} PRIVATE -O2 -ffp-contract=fast -fno-math-errno ${${set}_flags})
  set_target_properties(ifc_simd_${set} PROPERTIES
    POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_sources(ifc_kernels PRIVATE $<TARGET_OBJECTS:ifc_simd_${set}>)
endforeach()
if(avx2 IN_LIST instruction_sets)
  target_compile_definitions(ifc_kernels PUBLIC $<BUILD_INTERFACE:IFC_X86_KERNELS>)
endif()
