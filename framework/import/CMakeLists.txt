find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
tilecheck_layer(import USES session profile LINKS simdjson::simdjson ZLIB::ZLIB)
