# The library is made of layers, one for each folder. Only what public headers declare is exported: they mark it with
# `#pragma GCC visibility`, and all else is hidden.

# An OBJECT library, so that no static registration is dropped.
function(tilecheck_objects target)
  add_library(${target} OBJECT ${ARGN})
  tilecheck_unity(${target})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set_property(GLOBAL APPEND PROPERTY TILECHECK_OBJECTS ${target})
endfunction()

# tilecheck_layer(NAME [USES layer...] [LINKS library...] [EXCEPT file...] [COLD])
#
# Builds every .cpp file below the current folder. Its private headers are included as "NAME/file.h" and its public
# ones as <tilecheck/file.h>. Both are visible only to the layers that name it, which is how the build enforces the
# order of layers. COLD is for a layer in which little time is spent.
function(tilecheck_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "USES;LINKS;EXCEPT")
  set(private_root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${private_root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${private_root}/${name}" SYMBOLIC)

  add_library(tilecheck_${name}_headers INTERFACE)
  set_property(GLOBAL APPEND PROPERTY TILECHECK_HEADERS tilecheck_${name}_headers)
  target_include_directories(tilecheck_${name}_headers INTERFACE "${private_root}")
  file(GLOB public_headers CONFIGURE_DEPENDS include/tilecheck/*.h)
  if(public_headers)
    target_include_directories(tilecheck_${name}_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
    set_property(GLOBAL APPEND PROPERTY TILECHECK_PUBLIC_INCLUDES "${CMAKE_CURRENT_SOURCE_DIR}/include")
  endif()
  foreach(used IN LISTS arg_USES)
    target_link_libraries(tilecheck_${name}_headers INTERFACE tilecheck_${used}_headers)
  endforeach()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  tilecheck_objects(tilecheck_${name} ${sources})
  target_link_libraries(tilecheck_${name} PRIVATE tilecheck_${name}_headers ${arg_LINKS})
  if(arg_COLD)
    tilecheck_optimise_lightly(tilecheck_${name})
  endif()
endfunction()

# Joins the layers into the one shared library that users link.
function(tilecheck_link_layers)
  get_property(objects GLOBAL PROPERTY TILECHECK_OBJECTS)
  get_property(includes GLOBAL PROPERTY TILECHECK_PUBLIC_INCLUDES)
  add_library(tilecheck SHARED)
  add_library(tilecheck::tilecheck ALIAS tilecheck)
  foreach(part IN LISTS objects)
    target_link_libraries(tilecheck PRIVATE $<BUILD_INTERFACE:${part}>)
  endforeach()
  foreach(folder IN LISTS includes)
    target_include_directories(tilecheck INTERFACE $<BUILD_INTERFACE:${folder}>)
  endforeach()
  target_compile_features(tilecheck INTERFACE cxx_std_20)
  set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  target_link_options(tilecheck PRIVATE -Wl,-Bsymbolic-functions -Wl,--as-needed "LINKER:--version-script=${exports}")
  set_target_properties(tilecheck PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION}
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" LINK_DEPENDS "${exports}")
endfunction()
