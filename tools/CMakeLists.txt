find_package(CLI11 2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tilecheck_command ${sources})
tilecheck_unity(tilecheck_command)
# It only parses and prints, and the flag parser is slow to optimise.
target_compile_options(tilecheck_command PRIVATE -O0)
target_include_directories(tilecheck_command PRIVATE .)
target_link_libraries(tilecheck_command PRIVATE tilecheck tilecheck_core_headers tilecheck_text tilecheck_encodings
                                                CLI11::CLI11)
set_target_properties(tilecheck_command PROPERTIES OUTPUT_NAME tilecheck RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Each of these adds its own sources and libraries to the command, or its own targets.
foreach(folder IN ITEMS examples plots server drivers plugins)
  add_subdirectory(${folder})
endforeach()
