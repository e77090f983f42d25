find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
find_file(TILECHECK_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH REQUIRED
          DOC "Chart.js 3, from the package libjs-chart.js")
find_file(TILECHECK_DAGRE_JS dagre.min.js PATHS /usr/share/nodejs/dagre/dist NO_DEFAULT_PATH REQUIRED
          DOC "The graph layout library dagre 0.8, from the package node-dagre-layout")

set(viewer "${PROJECT_SOURCE_DIR}/tools/viewer")
file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${viewer}/src/*.js" "${viewer}/src/*.css")
add_custom_command(OUTPUT viewer_assets.cpp
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=viewer_assets.cpp "-DFOLDER=${viewer}/src" "-DCHART_JS=${TILECHECK_CHART_JS}"
          "-DDAGRE_JS=${TILECHECK_DAGRE_JS}" -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_assets.cmake"
  DEPENDS ${assets} "${TILECHECK_CHART_JS}" "${TILECHECK_DAGRE_JS}" embed_assets.cmake
  COMMENT "Embedding the viewer" VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tilecheck_server OBJECT ${sources})
tilecheck_unity(tilecheck_server)
tilecheck_optimise_lightly(tilecheck_server)
target_sources(tilecheck_server PRIVATE viewer_assets.cpp)
target_include_directories(tilecheck_server PUBLIC ..)
target_link_libraries(tilecheck_server PRIVATE tilecheck tilecheck_core_headers PkgConfig::httplib ZLIB::ZLIB Threads::Threads)
target_link_libraries(tilecheck_command PRIVATE tilecheck_server)
