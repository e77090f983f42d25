find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_library(TILECHECK_PCRE2 pcre2-8 REQUIRED)
tilecheck_layer(history USES check LINKS pugixml::pugixml ZLIB::ZLIB ${TILECHECK_PCRE2} ${CMAKE_DL_LIBS} COLD)

# Only libpq's header is needed here. The library is loaded when a server is first named.
find_path(TILECHECK_LIBPQ_HEADERS libpq-fe.h PATH_SUFFIXES postgresql pgsql REQUIRED)
target_include_directories(tilecheck_history SYSTEM PRIVATE "${TILECHECK_LIBPQ_HEADERS}")
