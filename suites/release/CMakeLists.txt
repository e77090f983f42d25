# A sanitized program reserves too much address space to start under a memory cap, and is not what we ship.
if(TILECHECK_SANITIZE)
  return()
endif()

add_executable(release_tests limits_test.cpp)
target_link_libraries(release_tests PRIVATE suite_support GTest::gmock_main)
add_dependencies(release_tests tilecheck_command example_model)
gtest_discover_tests(release_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS release)

add_test(NAME release.packages COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packages" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
set_tests_properties(release.packages PROPERTIES LABELS release TIMEOUT 600 SKIP_RETURN_CODE 77)
