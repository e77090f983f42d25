find_package(Protobuf REQUIRED)
find_package(ONNX CONFIG REQUIRED)
tilecheck_layer(faults USES core report graph kernels model passes device session import LINKS onnx COLD)

# A finding's repro.py is put together from these, so the library carries them as text.
file(GLOB names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/scripts" scripts/*.py)
set(entries "")
foreach(name IN LISTS names)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "scripts/${name}")
  file(READ "scripts/${name}" text)
  string(APPEND entries "if (name == \"${name}\") return R\"python(${text})python\";\n")
endforeach()
file(CONFIGURE OUTPUT scripts.cpp @ONLY CONTENT [[
#include "faults/scripts.h"
std::string_view tilecheck::faults::script(std::string_view name) { @entries@ return {}; }
]])
target_sources(tilecheck_faults PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/scripts.cpp")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/scripts.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
