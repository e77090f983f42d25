# The browser tests need Node.js, Chromium, and `npm ci` in tools/viewer. Without them they skip, and say so.
foreach(name IN ITEMS history simulated trace)
  add_test(NAME viewer.${name} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/run" ${name}.test.js)
  set_tests_properties(viewer.${name} PROPERTIES LABELS viewer TIMEOUT 600 SKIP_RETURN_CODE 77
                                                 ENVIRONMENT "TILECHECK=${PROJECT_BINARY_DIR}/tilecheck")
endforeach()
