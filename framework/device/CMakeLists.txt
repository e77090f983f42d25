tilecheck_layer(device USES core report graph kernels model passes COLD)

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
target_sources(tilecheck_device PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/onnxruntime_source.cpp")
