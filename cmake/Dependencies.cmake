# The core's header-only libraries, as the one target ifc_headers.
add_library(ifc_headers INTERFACE)

find_path(IFC_EIGEN_DIR Eigen/Core PATH_SUFFIXES eigen3 NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include REQUIRED)
find_path(IFC_JSON_DIR nlohmann/json.hpp NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include REQUIRED)
find_path(IFC_XTENSOR_DIR xtensor NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include REQUIRED)
find_path(IFC_XTL_DIR xtl NO_CMAKE_FIND_ROOT_PATH PATHS /usr/include REQUIRED)

# Links to their folders keep the host's C library out of a WebAssembly build.
set(links ${PROJECT_BINARY_DIR}/third_party)
file(MAKE_DIRECTORY ${links})
foreach(folder ${IFC_EIGEN_DIR}/Eigen ${IFC_JSON_DIR}/nlohmann ${IFC_XTENSOR_DIR}/xtensor ${IFC_XTL_DIR}/xtl)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${folder} ${links}/${name} SYMBOLIC)
endforeach()
target_include_directories(ifc_headers SYSTEM INTERFACE ${links})
