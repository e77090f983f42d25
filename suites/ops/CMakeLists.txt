# One process for them all, since each would otherwise start ONNX Runtime again.
add_executable(op_tests op_test.cpp standard_cases.cpp onnxruntime_cases.cpp)
tilecheck_unity(op_tests)
target_link_libraries(op_tests PRIVATE suite_support GTest::gmock_main onnx_proto)
set_target_properties(op_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/suites")
add_test(NAME op_tests COMMAND op_tests --gtest_brief=1)
set_tests_properties(op_tests PROPERTIES LABELS ops TIMEOUT 600)
