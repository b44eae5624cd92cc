include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ifc)
get_property(libraries GLOBAL PROPERTY IFC_LIBRARIES)
install(TARGETS ifc_ifc ${libraries} EXPORT ifc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ifc NAMESPACE ifc:: FILE ifcTargets.cmake DESTINATION ${package_dir})
install(DIRECTORY core/include/ native/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TARGET ifc_command)
  install(TARGETS ifc_command)
endif()

write_basic_package_version_file(ifcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ifcConfig.cmake ${PROJECT_BINARY_DIR}/ifcConfigVersion.cmake
        DESTINATION ${package_dir})
