find_package(CLI11 2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tilecheck_command ${sources})
tilecheck_unity(tilecheck_command)
# It only parses and prints, and the flag parser is slow to optimise.
target_compile_options(tilecheck_command PRIVATE -O0)
target_include_directories(tilecheck_command PRIVATE .)
target_link_libraries(tilecheck_command PRIVATE tilecheck tilecheck_core_headers tilecheck_text tilecheck_encodings
                                                CLI11::CLI11 ${CMAKE_DL_LIBS})
set_target_properties(tilecheck_command PROPERTIES OUTPUT_NAME tilecheck RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# tilecheck_late_library(NAME SOURCES file... LINKS library...): what cli/late_library.h loads.
function(tilecheck_late_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  set(target tilecheck_late_${name})
  add_library(${target} MODULE ${arg_SOURCES})
  tilecheck_unity(${target})
  tilecheck_optimise_lightly(${target})
  target_link_libraries(${target} PRIVATE tilecheck tilecheck_core_headers tilecheck_text ${arg_LINKS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tilecheck-${name}-${PROJECT_VERSION} INSTALL_RPATH "$ORIGIN"
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_dependencies(tilecheck_command ${target})
  set_property(GLOBAL APPEND PROPERTY TILECHECK_LATE_LIBRARIES ${target})
endfunction()

# Each of these adds its own sources and libraries to the command, or its own targets.
foreach(folder IN ITEMS examples plots server drivers plugins)
  add_subdirectory(${folder})
endforeach()
