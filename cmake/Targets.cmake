set(IFC_OPTIMISED_TARGETS "" CACHE STRING "Targets that get -O1 in a debug build, to keep it usable")

# The settings that every target of this project shares.
function(ifc_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  # GCC takes the files of a unity build for headers, and warns of their anonymous namespaces.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(target IN_LIST IFC_OPTIMISED_TARGETS)
    target_compile_options(${target} PRIVATE -O1)
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/core)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:ifc_headers>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
endfunction()

function(ifc_folder_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# ifc_library(NAME SOURCES a.cpp ... | FOLDER dir  DEPENDS target ...) makes ifc_NAME, or ifc::NAME.
function(ifc_library name)
  cmake_parse_arguments(ARG "" FOLDER "SOURCES;DEPENDS" ${ARGN})
  if(ARG_FOLDER)
    ifc_folder_sources(ARG_SOURCES ${ARG_FOLDER})
  endif()
  add_library(ifc_${name} STATIC ${ARG_SOURCES})
  add_library(ifc::${name} ALIAS ifc_${name})
  ifc_configure(ifc_${name})
  target_include_directories(ifc_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>)
  target_link_libraries(ifc_${name} PUBLIC ${ARG_DEPENDS})
  set_target_properties(ifc_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
endfunction()
