ifc_library(formats FOLDER . DEPENDS ifc_data)

# In WebAssembly the host expands zlib, and the other compressors are refused.
if(EMSCRIPTEN)
  return()
endif()
set(libraries deflate lz4 lzma)
set(headers libdeflate.h lz4.h lzma.h)
foreach(library header IN ZIP_LISTS libraries headers)
  string(TOUPPER ${library} key)
  find_path(IFC_${key}_DIR ${header})
  find_library(IFC_${key}_LIBRARY ${library})
  if(NOT IFC_${key}_DIR OR NOT IFC_${key}_LIBRARY)
    message(FATAL_ERROR "ifc needs lib${library}. Install it (lib${library}-dev on Debian and Ubuntu).")
  endif()
  target_include_directories(ifc_formats SYSTEM PRIVATE ${IFC_${key}_DIR})
  # A target with the property IFC_SELF_CONTAINED takes the static library, if there is one.
  cmake_path(REPLACE_EXTENSION IFC_${key}_LIBRARY .a OUTPUT_VARIABLE archive)
  if(NOT EXISTS ${archive})
    set(archive ${IFC_${key}_LIBRARY})
  endif()
  target_link_libraries(ifc_formats PRIVATE
    $<IF:$<BOOL:$<TARGET_PROPERTY:IFC_SELF_CONTAINED>>,${archive},${IFC_${key}_LIBRARY}>)
endforeach()
