find_package(CLI11 2 REQUIRED)

# What tools and suites see: the library, with the private headers of every layer.
add_library(tilecheck_internals INTERFACE)
get_property(layers GLOBAL PROPERTY TILECHECK_LAYERS)
list(TRANSFORM layers APPEND _headers)
target_link_libraries(tilecheck_internals INTERFACE tilecheck ${layers})

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tilecheck_command ${sources})
tilecheck_unity(tilecheck_command)
# It only parses and prints, and the flag parser is slow to optimise.
target_compile_options(tilecheck_command PRIVATE -O0)
target_include_directories(tilecheck_command PRIVATE .)
target_link_libraries(tilecheck_command PRIVATE tilecheck_internals CLI11::CLI11)
set_target_properties(tilecheck_command PROPERTIES OUTPUT_NAME tilecheck RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Each of these adds its own sources and libraries to the command, or its own targets.
foreach(folder IN ITEMS examples plots server drivers plugins)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
