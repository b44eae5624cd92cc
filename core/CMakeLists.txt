# Each layer may call only those that it names here.
add_subdirectory(kernels)
ifc_library(numerics FOLDER numerics DEPENDS ifc_kernels)
ifc_library(data FOLDER data DEPENDS ifc_kernels)
ifc_library(model FOLDER model DEPENDS ifc_numerics ifc_data)
ifc_library(train FOLDER train DEPENDS ifc_model)
ifc_library(simulators FOLDER simulators DEPENDS ifc_numerics ifc_data)
add_subdirectory(formats)

add_library(ifc_ifc INTERFACE)
add_library(ifc::ifc ALIAS ifc_ifc)
target_link_libraries(ifc_ifc INTERFACE ifc_train ifc_formats ifc_simulators)
set_target_properties(ifc_ifc PROPERTIES EXPORT_NAME ifc)
