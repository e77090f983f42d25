# Each real compiler, through the command and through the Python package.
if(TILECHECK_SANITIZE)
  return()
endif()

foreach(compiler IN ITEMS faults inductor iree kit onnxruntime openvino vela xla)
  add_test(NAME compilers.${compiler} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
           COMMAND "${PROJECT_SOURCE_DIR}/suites/python/run" "${PROJECT_BINARY_DIR}" compilers test_${compiler}.py)
  set_tests_properties(compilers.${compiler} PROPERTIES LABELS compilers TIMEOUT 1800 SKIP_RETURN_CODE 77)
endforeach()
