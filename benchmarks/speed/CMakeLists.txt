find_package(benchmark REQUIRED)

add_executable(bench_speed limits.cpp kernels.cpp models.cpp jacobians.cpp)
ifc_configure(bench_speed)
target_link_libraries(bench_speed PRIVATE ifc_ifc benchmark::benchmark_main)
target_compile_options(bench_speed PRIVATE -ffp-contract=fast)

find_library(IFC_OPENBLAS openblas)
if(IFC_OPENBLAS)
  target_sources(bench_speed PRIVATE openblas.cpp)
  target_link_libraries(bench_speed PRIVATE ${IFC_OPENBLAS})
endif()
