find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(CapnProto CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_library(TILECHECK_CBOR cbor REQUIRED)

# Plumbing with no state and no public names. The command and the fixtures link private copies of it.
set(text_sources files.cpp format.cpp text.cpp)
set(encoding_sources base64.cpp tree_writer.cpp)

tilecheck_layer(core LINKS simdjson::simdjson SQLite::SQLite3 ${TILECHECK_CBOR} EXCEPT ${text_sources} ${encoding_sources})
target_link_libraries(tilecheck_core_headers INTERFACE fmt::fmt)

tilecheck_objects(tilecheck_text ${text_sources})
# With fmt inside it, users' test programs need not link that.
target_link_libraries(tilecheck_text PRIVATE tilecheck_core_headers fmt::fmt-header-only)
tilecheck_objects(tilecheck_encodings ${encoding_sources})
target_link_libraries(tilecheck_encodings PRIVATE tilecheck_core_headers CapnProto::kj ${TILECHECK_CBOR})
