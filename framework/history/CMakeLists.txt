find_package(pugixml REQUIRED)
find_library(TILECHECK_PCRE2 pcre2-8 REQUIRED)
tilecheck_layer(history USES check LINKS pugixml::pugixml ${TILECHECK_PCRE2} COLD)
