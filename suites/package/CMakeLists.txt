# Projects outside the checkout, against the installed package. They are built without our sanitizers.
if(TILECHECK_INSTALL AND NOT TILECHECK_SANITIZE)
  foreach(case IN ITEMS tutorial pool library)
    add_test(NAME package.${case} COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/outside.py" ${case}
                                          "${PROJECT_BINARY_DIR}")
    set_tests_properties(package.${case} PROPERTIES LABELS package TIMEOUT 900 RESOURCE_LOCK install_manifest
                                                    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
  endforeach()
endif()
