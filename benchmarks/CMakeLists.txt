add_subdirectory(accuracy)
add_subdirectory(speed)
add_subdirectory(browser)
add_subdirectory(meshes)
