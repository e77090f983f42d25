cmake_minimum_required(VERSION 3.22)
file(STRINGS framework/core/include/tilecheck/version.h version REGEX "define TILECHECK_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
# C as well: Cap'n Proto's package probes for libatomic with the C compiler.
project(tilecheck VERSION ${version} LANGUAGES C CXX)

option(TILECHECK_BUILD_TESTS "Build tilecheck's own tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TILECHECK_WERROR "Treat compiler warnings as errors" OFF)
option(TILECHECK_SANITIZE "With Clang: add the address and undefined-behaviour sanitizers, and the fuzz targets" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Unity.cmake)
include(cmake/Layers.cmake)

# In dependency order: a layer may name only those above it.
foreach(layer IN ITEMS
    framework/core
    framework/report
    framework/graph
    framework/kernels
    framework/model
    framework/passes
    framework/device
    device_sim
    framework/session
    framework/profile
    framework/import
    framework/faults
    framework/check
    framework/history
    framework/views)
  add_subdirectory(${layer})
endforeach()
tilecheck_link_layers()

option(TILECHECK_INSTALL "Have `cmake --install` install tilecheck" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL OR TILECHECK_INSTALL)
  add_subdirectory(tools)
else()
  # Inside another project, the command is built only if something asks for it.
  add_subdirectory(tools EXCLUDE_FROM_ALL)
endif()
add_executable(tilecheck::command ALIAS tilecheck_command)
set_target_properties(tilecheck_command PROPERTIES EXPORT_NAME command)

if(SKBUILD OR (TILECHECK_BUILD_TESTS AND NOT TILECHECK_SANITIZE))
  add_subdirectory(python)
endif()
if(SKBUILD)
  return()  # A wheel has no use for GoogleTest's fixtures or the C++ package.
endif()

add_subdirectory(fixtures)
include(cmake/TilecheckSuite.cmake)
if(TILECHECK_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()

if(TILECHECK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(suites)
endif()

if(PROJECT_IS_TOP_LEVEL AND TILECHECK_INSTALL AND TILECHECK_BUILD_TESTS)
  # All that `cmake --install` needs, with the examples. It leaves out tilecheck's own tests.
  add_custom_target(quickstart)
  add_dependencies(quickstart tilecheck_command tilecheck_completion tilecheck_main example_model report_tests)
endif()
