option(IFC_BUILD_FUZZERS "Build the libFuzzer programs" OFF)

add_library(ifc_fuzz_targets STATIC targets.cpp model_target.cpp matlab_name_target.cpp
                                    ${PROJECT_SOURCE_DIR}/native/command/typed_values.cpp)
ifc_configure(ifc_fuzz_targets)
target_compile_options(ifc_fuzz_targets PRIVATE -O0)
target_include_directories(ifc_fuzz_targets PRIVATE .. ${PROJECT_SOURCE_DIR}/native/command)
target_compile_definitions(ifc_fuzz_targets PRIVATE
  IFC_NESTED_MAT="${CMAKE_CURRENT_SOURCE_DIR}/nested.mat"
  IFC_RELEASED_MODELS="${PROJECT_SOURCE_DIR}/tests/compatibility/")
target_link_libraries(ifc_fuzz_targets PUBLIC ifc_native)

add_executable(test_fuzz_seeds seeds_test.cpp)
ifc_configure(test_fuzz_seeds)
target_compile_options(test_fuzz_seeds PRIVATE -O0)
target_link_libraries(test_fuzz_seeds PRIVATE ifc_test_main ifc_fuzz_targets)
ifc_register_cases(fuzz test_fuzz_seeds)

if(IFC_BUILD_FUZZERS)
  foreach(name npy table manifest run_table vtk_xml vtk_legacy series export arguments model quantity matlab_name)
    add_executable(fuzz_${name} entry.cpp)
    ifc_configure(fuzz_${name})
    target_compile_definitions(fuzz_${name} PRIVATE IFC_FUZZ_TARGET="${name}")
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${name} PRIVATE ifc_fuzz_targets)
  endforeach()
endif()
