cmake_minimum_required(VERSION 3.22)
project(ifc VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Infinite-fidelity coregionalization of simulation fields")

option(IFC_BUILD_COMMAND "Build the ifc command" ${PROJECT_IS_TOP_LEVEL})
option(IFC_BUILD_TESTS "Build the tests" OFF)
option(IFC_BUILD_BENCHMARKS "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
if(EMSCRIPTEN)
  add_subdirectory(wasm)
  return()
endif()

add_subdirectory(native)
if(IFC_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(IFC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
