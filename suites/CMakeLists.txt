find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX CONFIG REQUIRED)
include(GoogleTest)

# Tests spend their time compiling, not running.
add_compile_options(-O0)

# Unit tests reach private names, so each program holds the library's objects itself. It also answers to the library's
# name, so that a plug-in that it loads does not bring in a second copy.
get_property(objects GLOBAL PROPERTY TILECHECK_OBJECTS)
get_property(headers GLOBAL PROPERTY TILECHECK_HEADERS)
add_library(tilecheck_whole STATIC)
target_link_libraries(tilecheck_whole PRIVATE ${objects})
add_library(tilecheck_internals INTERFACE)
target_link_libraries(tilecheck_internals INTERFACE tilecheck_whole ${headers})
target_link_options(tilecheck_internals INTERFACE
  "LINKER:--whole-archive,$<TARGET_FILE:tilecheck_whole>,--no-whole-archive,--as-needed,--export-dynamic"
  "LINKER:-soname,$<TARGET_SONAME_FILE_NAME:tilecheck>")

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(suite_support STATIC ${sources})
tilecheck_unity(suite_support)
target_include_directories(suite_support PUBLIC .)
target_link_libraries(suite_support PUBLIC tilecheck_internals GTest::gmock PRIVATE onnx_proto)
target_compile_definitions(suite_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")

# Each of these folders is one program, FOLDER_unit_tests, with the ctest label FOLDER.
foreach(folder IN ITEMS core report graph kernels model passes device device_sim session profile import faults check history
                        server cli formats)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_unit_tests ${sources})
    tilecheck_unity(${folder}_unit_tests)
    target_link_libraries(${folder}_unit_tests PRIVATE suite_support GTest::gmock_main rapidcheck)
    add_dependencies(${folder}_unit_tests tilecheck_command)
    gtest_discover_tests(${folder}_unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${folder} TIMEOUT 600)
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS benchmarks/*.cpp)
if(sources)
  add_executable(benchmarks ${sources})
  tilecheck_unity(benchmarks)
  target_link_libraries(benchmarks PRIVATE suite_support benchmark::benchmark_main)
  add_dependencies(benchmarks tilecheck_command)
endif()

# Folders with more to say have a CMakeLists.txt of their own.
file(GLOB extras CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(extra IN LISTS extras)
  get_filename_component(folder "${extra}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
