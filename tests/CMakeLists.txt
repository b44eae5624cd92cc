# These check files, options and bindings, so they run on one instruction set. The rest run on each.
set(plumbing command formats fuzz python writers)

function(ifc_label result name)
  set(${result} numerical PARENT_SCOPE)
  if(name IN_LIST plumbing)
    set(${result} plumbing PARENT_SCOPE)
  endif()
endfunction()

find_package(Catch2 2 QUIET)
if(NOT Catch2_FOUND)
  # Newer systems package only version 3.
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git
                       GIT_TAG v2.13.10 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
  set(Catch2_DIR ${catch2_SOURCE_DIR}/contrib)
endif()
include(${Catch2_DIR}/Catch.cmake)

add_library(ifc_test_main STATIC support/main.cpp support/allocations.cpp)
ifc_configure(ifc_test_main)
target_compile_options(ifc_test_main PRIVATE -O0)
target_include_directories(ifc_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(ifc_test_main PUBLIC CATCH_CONFIG_FAST_COMPILE
                           IFC_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(ifc_test_main PUBLIC Catch2::Catch2)

# Registers each case of the program as NAME/case. One whose name Catch2 cannot match fails.
function(ifc_register_cases name program)
  ifc_label(label ${name})
  catch_discover_tests(${program} TEST_PREFIX ${name}/ EXTRA_ARGS --warn NoTests PROPERTIES LABELS ${label})
endfunction()

# ifc_test(NAME target...) builds the folder NAME as the program test_NAME.
function(ifc_test name)
  ifc_folder_sources(sources ${PROJECT_SOURCE_DIR}/tests/${name})
  if(NOT sources)
    return()
  endif()
  add_executable(test_${name} ${sources})
  ifc_configure(test_${name})
  # The work is in the libraries; optimising the assertions only slows the build.
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE ifc_test_main ${ARGN})
  ifc_register_cases(${name} test_${name})
endfunction()

foreach(candidate $ENV{IFC_PYTHON} python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import distributed, h5py, meshio, pandas, scipy" RESULT_VARIABLE missing ERROR_QUIET)
  if(NOT missing)
    set(python ${candidate})
    break()
  endif()
endforeach()

# ifc_python_test(NAME FOLDER) runs the folder's test*.py files against the ifc command.
function(ifc_python_test name folder)
  if(NOT TARGET ifc_command OR NOT python)
    message(WARNING "The test \"${name}\" is left out: it needs the command, SciPy, pandas, meshio, h5py and Dask")
    return()
  endif()
  ifc_label(label ${name})
  set(folder ${PROJECT_SOURCE_DIR}/tests/${folder})
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/test*.py)
  foreach(file IN LISTS files)
    add_test(NAME ${name}/${file} COMMAND ${python} -B -m unittest discover -s ${folder} -p ${file})
    # The cost starts these long tests first, so that none is left to run alone at the end.
    set_tests_properties(${name}/${file} PROPERTIES LABELS ${label} COST 100 ENVIRONMENT
      "IFC_COMMAND=$<TARGET_FILE:ifc_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/benchmarks/peers:${PROJECT_BINARY_DIR}/python")
  endforeach()
endfunction()

ifc_test(kernels ifc_kernels)
ifc_test(numerics ifc_numerics)

ifc_test(space ifc_space)
ifc_test(data ifc_data)

ifc_test(formats ifc_formats)
ifc_test(native ifc_native)
ifc_test(writers ifc_native)
set(command_folder ${PROJECT_SOURCE_DIR}/native/command)
target_sources(test_writers PRIVATE ${command_folder}/csv_writer.cpp ${command_folder}/progress_bar.cpp
               ${command_folder}/vtk_writer.cpp)
target_include_directories(test_writers PRIVATE ${command_folder})
ifc_python_test(command command)
add_subdirectory(fuzz)

ifc_test(simulators ifc_simulators)

ifc_test(model ifc_ifc)
ifc_test(compatibility ifc_analysis)
ifc_test(fit ifc_ifc)

ifc_test(studies ifc_ifc)
ifc_python_test(plate studies)
if(TARGET ifc_python)
  ifc_python_test(python python)
endif()

if(NOT TARGET ifc_cokriging)
  add_subdirectory(${PROJECT_SOURCE_DIR}/benchmarks/accuracy accuracy)
endif()
ifc_test(baselines ifc_baselines)
if(TARGET ifc_reproduce AND python)
  add_test(NAME reproduce COMMAND ${python} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/reproduce/reproduce_test.py $<TARGET_FILE:ifc_reproduce>)
  add_test(NAME cokriging_peer COMMAND ${python} -B
    ${PROJECT_SOURCE_DIR}/benchmarks/accuracy/compare_cokriging.py $<TARGET_FILE:ifc_reproduce> poisson-paper heat)
endif()
