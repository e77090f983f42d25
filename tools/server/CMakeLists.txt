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

# The viewer as a page, which the command also writes to files.
add_library(tilecheck_page STATIC gzip.cpp page.cpp)
tilecheck_unity(tilecheck_page)
target_sources(tilecheck_page PRIVATE viewer_assets.cpp)
target_link_libraries(tilecheck_page PRIVATE ZLIB::ZLIB)
target_link_libraries(tilecheck_command PRIVATE tilecheck_page)

add_library(tilecheck_server STATIC http.cpp)
target_link_libraries(tilecheck_server PRIVATE tilecheck_page PkgConfig::httplib Threads::Threads)

foreach(target IN ITEMS tilecheck_page tilecheck_server)
  tilecheck_optimise_lightly(${target})
  target_include_directories(${target} PUBLIC ..)
  target_link_libraries(${target} PRIVATE tilecheck tilecheck_core_headers)
endforeach()

tilecheck_late_library(http SOURCES serve.cpp LINKS tilecheck_server tilecheck_encodings)
