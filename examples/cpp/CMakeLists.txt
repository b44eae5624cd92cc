cmake_minimum_required(VERSION 3.22)
project(surrogate LANGUAGES CXX)

set(IFC_GIT_URL "" CACHE STRING "Fetch ifc from this repository instead of using an installed copy")
set(IFC_GIT_TAG main CACHE STRING "The commit, tag or branch to fetch")

if(IFC_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ifc GIT_REPOSITORY ${IFC_GIT_URL} GIT_TAG ${IFC_GIT_TAG})
  FetchContent_MakeAvailable(ifc)
else()
  find_package(ifc 0.1 REQUIRED)
endif()

add_executable(surrogate surrogate.cpp)
target_link_libraries(surrogate PRIVATE ifc::ifc)
