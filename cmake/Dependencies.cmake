# The core's header-only libraries, as the one target ifc_headers. It holds links to their folders
# alone, which keeps the host's C library out of a WebAssembly build.
add_library(ifc_headers INTERFACE)
set(ifc_links ${PROJECT_BINARY_DIR}/third_party)
file(MAKE_DIRECTORY ${ifc_links})
target_include_directories(ifc_headers SYSTEM INTERFACE ${ifc_links})

function(ifc_link_headers variable folder package)
  find_path(${variable} ${folder} PATH_SUFFIXES eigen3 NO_CMAKE_FIND_ROOT_PATH
            PATHS /usr/local/include /opt/homebrew/include /usr/include)
  if(NOT ${variable})
    message(FATAL_ERROR "ifc needs the ${folder} headers. Install them (${package} on Debian and "
                        "Ubuntu), or set ${variable} to the folder that holds ${folder}/.")
  endif()
  file(CREATE_LINK ${${variable}}/${folder} ${ifc_links}/${folder} SYMBOLIC)
endfunction()

ifc_link_headers(IFC_EIGEN_DIR Eigen libeigen3-dev)
ifc_link_headers(IFC_JSON_DIR nlohmann nlohmann-json3-dev)
ifc_link_headers(IFC_PEGTL_DIR tao tao-pegtl-dev)
ifc_link_headers(IFC_RAPIDXML_DIR rapidxml librapidxml-dev)
ifc_link_headers(IFC_XTENSOR_DIR xtensor libxtensor-dev)
ifc_link_headers(IFC_XTL_DIR xtl xtl-dev)
