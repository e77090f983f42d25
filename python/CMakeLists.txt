# The Python package. pip builds it through scikit-build-core, which sets SKBUILD. An ordinary build lays it out in
# BUILD/python for the tests, if tools/setup has made their Python.
if(NOT SKBUILD)
  set(cache "$ENV{HOME}/.cache")
  if(DEFINED ENV{XDG_CACHE_HOME})
    set(cache "$ENV{XDG_CACHE_HOME}")
  endif()
  set(Python_EXECUTABLE "${cache}/tilecheck/python/bin/python3")
endif()
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir RESULT_VARIABLE lacks_nanobind ERROR_QUIET
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
if(lacks_nanobind AND NOT SKBUILD)
  return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not written for our warnings.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN tilecheck ${sources})
target_compile_options(_core PRIVATE ${our_options})
tilecheck_unity(_core)
tilecheck_optimise_lightly(_core)
target_link_libraries(_core PRIVATE tilecheck)
# With the older kind of search path, the interpreter's own is searched too. A conda environment then gets its own C++
# library, and not the system's older one, which would break the packages that are imported later.
target_link_options(_core PRIVATE LINKER:--disable-new-dtags)

if(SKBUILD)
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  set_target_properties(tilecheck_command PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS _core LIBRARY DESTINATION tilecheck COMPONENT python)
  get_property(late_libraries GLOBAL PROPERTY TILECHECK_LATE_LIBRARIES)
  install(TARGETS tilecheck ${late_libraries} LIBRARY DESTINATION tilecheck/lib COMPONENT python NAMELINK_SKIP)
  install(TARGETS tilecheck_command RUNTIME DESTINATION tilecheck/bin COMPONENT python)
  return()
endif()

# Links, so that an edit to a Python file needs no build.
set(package "${CMAKE_CURRENT_BINARY_DIR}/tilecheck")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}/bin")
file(CREATE_LINK "${PROJECT_BINARY_DIR}/tilecheck" "${package}/bin/tilecheck" SYMBOLIC)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tilecheck" tilecheck/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tilecheck/${entry}" "${package}/${entry}" SYMBOLIC)
endforeach()
# What tells pytest of the plug-in.
set(about "${CMAKE_CURRENT_BINARY_DIR}/tilecheck-${PROJECT_VERSION}.dist-info")
file(WRITE "${about}/METADATA" "Metadata-Version: 2.1\nName: tilecheck\nVersion: ${PROJECT_VERSION}\n")
file(WRITE "${about}/entry_points.txt" "[pytest11]\ntilecheck = tilecheck.pytest_plugin\n")
