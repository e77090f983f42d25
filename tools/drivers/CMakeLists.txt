if(TILECHECK_BUILD_TESTS)
  find_package(nlohmann_json 3 REQUIRED)
  foreach(example IN ITEMS counting_driver in_process_device)
    add_executable(${example} examples/${example}.cpp)
    target_link_libraries(${example} PRIVATE tilecheck::tilecheck nlohmann_json::nlohmann_json)
    target_compile_options(${example} PRIVATE -O0)
    set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/drivers")
  endforeach()
endif()

install(DIRECTORY examples DESTINATION "${CMAKE_INSTALL_DATADIR}/tilecheck/drivers" USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
# With that folder on PYTHONPATH, the kit and the drivers are `tilecheck.drivers`, as in the Python package.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/python/tilecheck/drivers"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/tilecheck/drivers/tilecheck" PATTERN __pycache__ EXCLUDE)
install(PROGRAMS relay.py DESTINATION "${CMAKE_INSTALL_DATADIR}/tilecheck/drivers")
