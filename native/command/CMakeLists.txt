find_package(CLI11 2 REQUIRED)

# The npm build makes the page. Without it, `ifc report` says how to get it.
set(IFC_REPORT_PAGE ${PROJECT_SOURCE_DIR}/dist/report.html CACHE FILEPATH "The page of `ifc report`")
file(GLOB page CONFIGURE_DEPENDS ${IFC_REPORT_PAGE})
if(page)
  # The npm build empties its folder, and may run beside this one.
  configure_file(${page} report.html COPYONLY)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/report.html)
endif()
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/report_template.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_report.cmake
  DEPENDS ${page} embed_report.cmake
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

ifc_folder_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(ifc_command ${sources} ${embedded})
ifc_configure(ifc_command)
target_include_directories(ifc_command PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ../library)
target_compile_definitions(ifc_command PRIVATE IFC_VERSION="${PROJECT_VERSION}")
# The work is in the libraries; optimising CLI11 harder only slows the build.
target_compile_options(ifc_command PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
target_link_libraries(ifc_command PRIVATE ifc_native CLI11::CLI11)
set_target_properties(ifc_command PROPERTIES OUTPUT_NAME ifc)
