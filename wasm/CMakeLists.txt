# Code that loads and checks is compiled for size; the hot loops are in the other layers.
foreach(layer tensors mesh data formats encoding posterior model)
  target_compile_options(ifc_${layer} PRIVATE -Os)
endforeach()
foreach(layer support schema)
  target_compile_options(ifc_${layer} PRIVATE -Oz)
endforeach()
set_target_properties(ifc_kernels ifc_simd_baseline ifc_support ifc_schema ifc_numerics ifc_tensors
                      ifc_mesh ifc_data ifc_encoding ifc_posterior ifc_model ifc_train ifc_simulators
                      ifc_formats PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# Two WebAssembly modules without Emscripten's JavaScript: wasm/src/engine.ts starts them.
function(ifc_module name)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPENDS" ${ARGN})
  add_executable(${name} abi/boundary.cpp abi/names.cpp ${ARG_SOURCES})
  ifc_configure(${name})
  target_compile_options(${name} PRIVATE -Os)
  target_link_libraries(${name} PRIVATE ${ARG_DEPENDS})
  target_link_options(${name} PRIVATE --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH
                      -sINITIAL_MEMORY=2MB -sMAXIMUM_MEMORY=4GB -sTOTAL_STACK=1MB
                      --js-library=${CMAKE_CURRENT_SOURCE_DIR}/abi/imports.js)
  set_target_properties(${name} PROPERTIES SUFFIX .wasm)
endfunction()

ifc_module(predict SOURCES abi/parse_number.cpp abi/predict.cpp DEPENDS ifc_model)
target_link_options(predict PRIVATE -Oz -sMALLOC=emmalloc -Wl,--wrap=strtod)
# Binaryen finds more to shrink when it runs again.
target_link_options(predict PRIVATE -sBINARYEN_EXTRA_PASSES=--converge)
ifc_module(train SOURCES abi/dataset.cpp abi/schema.cpp abi/simulate.cpp abi/train.cpp
           DEPENDS ifc_ifc)
