ifc_library(kernels FOLDER .)
