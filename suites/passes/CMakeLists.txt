add_library(stale_plugin MODULE stale/stale_plugin.cpp)
add_dependencies(passes_unit_tests stale_plugin)
