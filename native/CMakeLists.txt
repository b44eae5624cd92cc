find_package(Threads REQUIRED)

ifc_library(native FOLDER library DEPENDS ifc_ifc Threads::Threads)
target_include_directories(ifc_native PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
