# What a prediction downloads is compiled for size, but for the kernels, which hold the hot loops.
foreach(layer numerics space formats transform posterior model pack analysis)
  target_compile_options(ifc_${layer} PRIVATE -Os)
endforeach()
foreach(layer base data)
  target_compile_options(ifc_${layer} PRIVATE -Oz)
endforeach()
set(layers ifc_base ifc_numerics ifc_space ifc_data ifc_transform ifc_posterior
           ifc_model ifc_morph ifc_fit ifc_pack ifc_analysis ifc_simulators ifc_formats)
set_target_properties(ifc_kernels ifc_simd_baseline ${layers} PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# The linker can then drop virtual functions that nothing calls, such as those that save a model.
set(whole_program -flto -fvisibility=hidden -fwhole-program-vtables -fvirtual-function-elimination)
# These make the code shorter, and every browser with WebAssembly's exceptions has the instructions.
list(APPEND whole_program -fno-rtti -msign-ext -mnontrapping-fptoint)
foreach(layer IN LISTS layers)
  target_compile_options(${layer} PRIVATE ${whole_program})
endforeach()

# WebAssembly modules without Emscripten's JavaScript: wasm/src/engine.ts starts them.
function(ifc_module name)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPENDS" ${ARGN})
  add_executable(${name} abi/boundary.cpp ${ARG_SOURCES})
  ifc_configure(${name})
  target_compile_options(${name} PRIVATE -Os ${whole_program})
  target_link_libraries(${name} PRIVATE ${ARG_DEPENDS})
  target_link_options(${name} PRIVATE -flto --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH
                      -sINITIAL_MEMORY=2MB -sMAXIMUM_MEMORY=4GB -sTOTAL_STACK=1MB
                      --js-library=${CMAKE_CURRENT_SOURCE_DIR}/abi/imports.js)
  set_target_properties(${name} PROPERTIES SUFFIX .wasm)
endfunction()

set(predicting abi/host_json.cpp abi/host_numbers.cpp abi/model.cpp abi/names.cpp abi/predict.cpp)
ifc_module(predict SOURCES ${predicting} abi/steady.cpp DEPENDS ifc_model)
ifc_module(transient SOURCES ${predicting} DEPENDS ifc_model)
find_program(WASM_OPT wasm-opt HINTS ${EMSCRIPTEN_ROOT_PATH}/../bin REQUIRED)
foreach(module predict transient)
  # The host's exp, log and pow spare the C library's tables. The hot loops use the kernels' own.
  target_link_options(${module} PRIVATE -Oz -sMALLOC=emmalloc -sJS_MATH -Wl,--wrap=snprintf)
  # Binaryen finds more to shrink when it runs again, and Emscripten's last passes undo some.
  add_custom_command(TARGET ${module} POST_BUILD
    COMMAND ${WASM_OPT} --enable-simd --enable-exception-handling --enable-bulk-memory --enable-sign-ext
            --enable-nontrapping-float-to-int --traps-never-happen -Oz --converge
            $<TARGET_FILE:${module}> -o $<TARGET_FILE:${module}>)
endforeach()
ifc_module(train SOURCES abi/dataset.cpp abi/names.cpp abi/schema.cpp abi/simulate.cpp abi/train.cpp
           DEPENDS ifc_ifc)
ifc_module(solid SOURCES abi/solid.cpp DEPENDS ifc_space ifc_base)
target_link_options(solid PRIVATE -sMALLOC=emmalloc)
ifc_module(analysis SOURCES abi/analysis.cpp abi/model.cpp abi/names.cpp DEPENDS ifc_analysis)
target_link_options(analysis PRIVATE -Os -sMALLOC=emmalloc)
