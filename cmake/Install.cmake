include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ifc)
install(TARGETS ifc_ifc ifc_kernels ifc_base ifc_numerics ifc_space
                ifc_morph ifc_data ifc_transform ifc_posterior ifc_model ifc_fit ifc_pack ifc_analysis ifc_simulators ifc_formats
                ifc_native
        EXPORT ifc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ifc NAMESPACE ifc:: FILE ifcTargets.cmake DESTINATION ${package_dir})
install(DIRECTORY core/include/ native/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TARGET ifc_command)
  install(TARGETS ifc_command)
endif()

write_basic_package_version_file(ifcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ifcConfig.cmake ${PROJECT_BINARY_DIR}/ifcConfigVersion.cmake
        DESTINATION ${package_dir})
