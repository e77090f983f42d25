# A sanitized program reserves too much address space to start under a memory cap, and is not what we ship.
if(TILECHECK_SANITIZE)
  return()
endif()

add_executable(release_tests limits_test.cpp)
target_link_libraries(release_tests PRIVATE suite_support GTest::gmock_main)
add_dependencies(release_tests tilecheck_command example_model)
gtest_discover_tests(release_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS release)

add_test(NAME release.packages COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packages" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
set_tests_properties(release.packages PROPERTIES LABELS release TIMEOUT 1800 SKIP_RETURN_CODE 77)

get_property(includes GLOBAL PROPERTY TILECHECK_PUBLIC_INCLUDES)
list(FILTER includes EXCLUDE REGEX "/fixtures/include$")
add_test(NAME release.exports COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/exports.py" $<TARGET_FILE:tilecheck> ${includes})
set_tests_properties(release.exports PROPERTIES LABELS release SKIP_RETURN_CODE 77)
