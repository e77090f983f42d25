# Definitions are mostly tables, which are slow to optimise and in which little time is spent.
file(GLOB_RECURSE definitions CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ops/*.cpp)
tilecheck_layer(graph USES core report EXCEPT ${definitions})
tilecheck_objects(tilecheck_definitions ${definitions})
target_link_libraries(tilecheck_definitions PRIVATE tilecheck_graph_headers)
tilecheck_optimise_lightly(tilecheck_definitions)
