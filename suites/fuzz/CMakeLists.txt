add_library(fuzz_targets STATIC targets.cpp)
target_link_libraries(fuzz_targets PUBLIC tilecheck_internals)
target_include_directories(fuzz_targets PUBLIC ..)

add_executable(fuzz_findings_tests findings_test.cpp)
target_link_libraries(fuzz_findings_tests PRIVATE fuzz_targets suite_support GTest::gmock_main)
gtest_discover_tests(fuzz_findings_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS fuzz)

# Without libFuzzer the entry is still compiled, so that it is linted.
add_library(fuzz_main OBJECT main.cpp)
target_link_libraries(fuzz_main PUBLIC fuzz_targets)
if(TILECHECK_SANITIZE)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_main)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
