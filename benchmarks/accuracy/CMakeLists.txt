# Co-kriging stands alone, so that other benchmarks and tests can link it cheaply.
add_library(ifc_cokriging STATIC
  baselines/algebra.cpp baselines/cokriging.cpp baselines/gaussian_process.cpp baselines/runs.cpp)
ifc_configure(ifc_cokriging)
target_include_directories(ifc_cokriging PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ifc_cokriging PUBLIC ifc_numerics ifc_data)

add_library(ifc_baselines STATIC
  baselines/dmf.cpp baselines/drc.cpp baselines/matrix_normal.cpp baselines/mfhogp.cpp
  baselines/separable_bases.cpp baselines/sf.cpp)
ifc_configure(ifc_baselines)
target_link_libraries(ifc_baselines PUBLIC ifc_cokriging)

if(IFC_BUILD_BENCHMARKS)
  ifc_folder_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/reproduce)
  add_executable(ifc_reproduce ${sources})
  ifc_configure(ifc_reproduce)
  target_link_libraries(ifc_reproduce PRIVATE ifc_baselines ifc_native)
  target_compile_definitions(ifc_reproduce PRIVATE
    IFC_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  # The work is in the libraries, and these two are slow to optimise.
  set_source_files_properties(reproduce/main.cpp reproduce/results.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
