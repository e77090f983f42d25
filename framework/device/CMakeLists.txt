tilecheck_layer(device USES core report graph kernels model passes COLD)

# The Python drivers are compiled into the library, so that they are there wherever the library is.
set(drivers "${PROJECT_SOURCE_DIR}/python/tilecheck/drivers")
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${drivers}" "${drivers}/*.py")
set(entries "")
foreach(name IN LISTS names)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${drivers}/${name}")
  file(READ "${drivers}/${name}" text)
  string(APPEND entries "{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT python_source.cpp @ONLY CONTENT [[
#include "device/driver/python_source.h"
std::vector<tilecheck::driver::SourceFile> tilecheck::driver::python_source() { return {@entries@}; }
]])
target_sources(tilecheck_device PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/python_source.cpp")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/python_source.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
