# Read by ctest: adds the tests of one program on one device.
#
# gtest_discover_tests() is not used, because it takes any test whose output mentions a skip for skipped. A failure in
# SetUpTestSuite() would then pass. Here only the exit status decides.
function(_tilecheck_discover)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SUITE;PROGRAM;TIMEOUT;LABELS;REQUIRE_DEVICE;TAG;DEVICE;POOL" "")
  set(labels ${arg_LABELS} ${arg_TAG})
  set(flags --skip-status=77)
  set(suffix "")
  if(DEFINED arg_DEVICE)
    list(APPEND flags "--device=${arg_DEVICE}")
    set(suffix "@${arg_TAG}")
  endif()
  if(arg_REQUIRE_DEVICE)
    list(APPEND flags --require-device)
  endif()

  execute_process(COMMAND "${arg_PROGRAM}" ${flags} --gtest_list_tests --gtest_output= OUTPUT_VARIABLE listing
                  RESULT_VARIABLE status ERROR_QUIET TIMEOUT 60)
  if(NOT status EQUAL 0)
    # The program is not built, or refuses its flags. This test fails and shows why.
    add_test("${arg_SUITE}.cannot_list_its_tests${suffix}" "${arg_PROGRAM}" ${flags} --gtest_list_tests)
    set_tests_properties("${arg_SUITE}.cannot_list_its_tests${suffix}" PROPERTIES LABELS "${labels}")
    return()
  endif()

  string(REGEX REPLACE " +#[^\n]*" "" listing "${listing}")
  string(REGEX REPLACE "[][;]" "_" listing "${listing}")
  string(REPLACE "\n" ";" lines "${listing}")
  foreach(line IN LISTS lines)
    if(line MATCHES "^([^ ]+\\.)$")
      set(group "${CMAKE_MATCH_1}")
    elseif(line MATCHES "^  ([^ ]+)$")
      set(test "${group}${CMAKE_MATCH_1}")
      set(name "${arg_SUITE}.${test}${suffix}")
      add_test("${name}" "${arg_PROGRAM}" ${flags} "--gtest_filter=${test}")
      # Idle OpenMP threads would otherwise spin on the cores of other tests.
      set_tests_properties("${name}" PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT ${arg_TIMEOUT}
                                                ENVIRONMENT OMP_WAIT_POLICY=passive)
      if(DEFINED arg_POOL)
        set_tests_properties("${name}" PROPERTIES RESOURCE_GROUPS "${arg_POOL}:1")
      endif()
      if(test MATCHES "(^|[./])DISABLED_")
        set_tests_properties("${name}" PROPERTIES DISABLED TRUE)
      endif()
    endif()
  endforeach()
endfunction()
