ifc_library(formats FOLDER . DEPENDS ifc_data)
