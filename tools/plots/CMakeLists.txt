find_package(PkgConfig REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET GLOBAL cairo)
find_package(JPEG REQUIRED)

add_library(tilecheck_plots STATIC draw_panel.cpp figure.cpp history_figures.cpp)
tilecheck_unity(tilecheck_plots)
target_include_directories(tilecheck_plots INTERFACE ..)
target_link_libraries(tilecheck_plots PRIVATE tilecheck tilecheck_core_headers PkgConfig::CAIRO JPEG::JPEG)
target_link_libraries(tilecheck_command PRIVATE tilecheck_plots)
