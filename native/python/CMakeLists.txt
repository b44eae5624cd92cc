find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

Python_add_library(ifc_python MODULE WITH_SOABI datasets.cpp module.cpp python_files.cpp running.cpp
                   ../command/csv_writer.cpp ../command/field_writer.cpp ../command/vtk_writer.cpp)
target_include_directories(ifc_python PRIVATE ../command ../library)
ifc_configure(ifc_python)
# The work is in the libraries; optimising pybind11 harder only slows the build.
target_compile_options(ifc_python PRIVATE -O1 -fvisibility=hidden)
target_compile_definitions(ifc_python PRIVATE IFC_VERSION="${PROJECT_VERSION}")
target_link_libraries(ifc_python PRIVATE ifc_native_objects pybind11::headers)
# A wheel needs only the C and C++ runtimes, and lends its copies of libraries to no other module.
set_target_properties(ifc_python PROPERTIES OUTPUT_NAME _core IFC_SELF_CONTAINED ON)
target_link_options(ifc_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

# The module has the libraries of the WebAssembly but for its runtime, and some of its own. The
# notebook's page carries its notices itself.
file(GLOB notices CONFIGURE_DEPENDS notices/*.txt ${PROJECT_SOURCE_DIR}/wasm/notices/*.txt)
list(FILTER notices EXCLUDE REGEX "/(emscripten|llvm|musl)\\.txt$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${notices})
set(all_notices ${CMAKE_CURRENT_BINARY_DIR}/THIRD-PARTY-NOTICES.txt)
file(WRITE ${all_notices} "ifc-surrogate embeds the libraries below.\n")
string(REPEAT - 80 rule)
foreach(notice IN LISTS notices)
  file(READ ${notice} text)
  file(APPEND ${all_notices} "\n${rule}\n\n${text}")
endforeach()

# A notebook shows the report's page, which needs Emscripten and npm to make.
set(page ${PROJECT_SOURCE_DIR}/dist/report.html)
if(SKBUILD)
  find_program(IFC_EMCMAKE emcmake)
  find_program(IFC_NPM npm)
  if(NOT EXISTS ${page} AND IFC_EMCMAKE AND IFC_NPM)
    execute_process(COMMAND ${IFC_NPM} ci --no-audit --no-fund WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  install(TARGETS ifc_python DESTINATION ifc_surrogate)
  install(FILES ${all_notices} DESTINATION ifc_surrogate)
  install(FILES ${page} DESTINATION ifc_surrogate OPTIONAL)
  return()
endif()

# In a plain build, the folder python/ can go on the path.
set(package ${PROJECT_BINARY_DIR}/python/ifc_surrogate)
set_target_properties(ifc_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS ifc_surrogate/*.py ifc_surrogate/*.pyi ifc_surrogate/py.typed)
foreach(file IN LISTS files page all_notices)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
