find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
tilecheck_layer(profile USES report LINKS simdjson::simdjson ZLIB::ZLIB)
