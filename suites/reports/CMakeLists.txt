tilecheck_add_suite(report_tests SOURCES life_cycle_test.cpp contents_test.cpp encodings_test.cpp LABELS reports)
tilecheck_unity(report_tests)
set_target_properties(report_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/suites")

# The whole program as well, as users run it: in one process for each device, and in any order.
add_test(NAME report_tests.on_each_built_in_device
         COMMAND report_tests --device=ipu-model,cpu,none --require-device --gtest_shuffle --gtest_repeat=2)
set_tests_properties(report_tests.on_each_built_in_device PROPERTIES LABELS reports)
