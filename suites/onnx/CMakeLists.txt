# These need today's onnx and onnxruntime packages, which tools/setup installs. Without them they skip, and say so.
function(tilecheck_python_test name)
  add_test(NAME onnx.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" ${ARGN})
  set_tests_properties(onnx.${name} PROPERTIES LABELS onnx TIMEOUT 3000 SKIP_RETURN_CODE 77
                                               ENVIRONMENT "TILECHECK=${PROJECT_BINARY_DIR}/tilecheck")
endfunction()

tilecheck_python_test(node_cases.even node_cases.py 0 2)
tilecheck_python_test(node_cases.odd node_cases.py 1 2)
tilecheck_python_test(converted_models converted_models.py)
tilecheck_python_test(decoder_page decoder_page.py)
tilecheck_python_test(hub_models hub_models.py)
