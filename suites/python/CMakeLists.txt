# The Python package, as laid out in BUILD/python. A sanitized library cannot be loaded into Python.
if(TILECHECK_SANITIZE)
  return()
endif()

# tilecheck_pytest(NAME ENVIRONMENT FILE...): ENVIRONMENT is one of those that tools/setup makes.
function(tilecheck_pytest name environment)
  add_test(NAME python.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_BINARY_DIR}" ${environment} ${ARGN}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(python.${name} PROPERTIES LABELS python TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()

tilecheck_pytest(package python test_reports.py test_sessions.py test_history.py)
tilecheck_pytest(plugin python test_plugin.py)
tilecheck_pytest(stand_ins python test_popart.py test_pva.py test_poprt.py)
tilecheck_pytest(torch compilers test_torch.py test_tutorial.py)

add_executable(compile_call compile_call.cpp)
target_link_libraries(compile_call PRIVATE tilecheck)
