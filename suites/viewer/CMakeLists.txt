# The browser tests need Node.js, the browser, and `npm ci` in tools/viewer. Without them they skip, and say so.
function(add_browser_test browser name)
  add_test(NAME viewer.${browser}.${name} COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/run" ${name}.test.js)
  set_tests_properties(viewer.${browser}.${name} PROPERTIES LABELS viewer TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT "TILECHECK=${PROJECT_BINARY_DIR}/tilecheck;TILECHECK_BROWSER=${browser}")
endfunction()

foreach(name IN ITEMS address compare compiled graph history large ranks real_data timeline trace)
  add_browser_test(chromium ${name})
endforeach()
foreach(name IN ITEMS address compare compiled graph history ranks timeline trace)
  add_browser_test(firefox ${name})
endforeach()
