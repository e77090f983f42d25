# The ONNX Runtime driver is compiled into the library, so that it is there wherever the library is.
file(GLOB files CONFIGURE_DEPENDS onnxruntime_driver/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(path IN LISTS files)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  string(APPEND entries "{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT onnxruntime_source.cpp @ONLY CONTENT [[
#include "device/driver/onnxruntime_source.h"
std::vector<tilecheck::driver::SourceFile> tilecheck::driver::onnxruntime_source() { return {@entries@}; }
]])
add_library(tilecheck_driver_source OBJECT "${CMAKE_CURRENT_BINARY_DIR}/onnxruntime_source.cpp")
target_link_libraries(tilecheck_driver_source PRIVATE tilecheck_device_headers)
target_link_libraries(tilecheck PRIVATE $<BUILD_INTERFACE:tilecheck_driver_source>)

if(TILECHECK_BUILD_TESTS)
  find_package(nlohmann_json 3 REQUIRED)
  foreach(example IN ITEMS counting_driver in_process_device)
    add_executable(${example} examples/${example}.cpp)
    target_link_libraries(${example} PRIVATE tilecheck::tilecheck nlohmann_json::nlohmann_json)
    target_compile_options(${example} PRIVATE -O0)
    set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/drivers")
  endforeach()
endif()

install(DIRECTORY examples onnxruntime_driver DESTINATION "${CMAKE_INSTALL_DATADIR}/tilecheck/drivers"
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(PROGRAMS relay.py DESTINATION "${CMAKE_INSTALL_DATADIR}/tilecheck/drivers")
