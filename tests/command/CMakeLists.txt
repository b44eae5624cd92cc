if(NOT TARGET ifc_command)
  return()
endif()

# NumPy, SciPy and h5py write the inputs and read the outputs, so our own code is on one side only.
foreach(python $ENV{IFC_PYTHON} python3 /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import h5py, scipy" RESULT_VARIABLE missing ERROR_QUIET)
  if(NOT missing)
    add_test(NAME command COMMAND ${python} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(command PROPERTIES ENVIRONMENT "IFC=$<TARGET_FILE:ifc_command>")
    return()
  endif()
endforeach()
message(WARNING "No Python has SciPy and h5py, so the tests of the ifc command are left out")
