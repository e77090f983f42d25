find_package(SQLite3 REQUIRED)
find_library(TILECHECK_PCRE2 pcre2-8 REQUIRED)
tilecheck_layer(history USES check LINKS SQLite::SQLite3 ${TILECHECK_PCRE2} COLD)
