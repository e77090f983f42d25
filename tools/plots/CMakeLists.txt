find_package(PkgConfig REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET GLOBAL cairo)
find_package(JPEG REQUIRED)

add_library(tilecheck_plots STATIC figure.cpp history_figures.cpp)
tilecheck_unity(tilecheck_plots)
tilecheck_optimise_lightly(tilecheck_plots)
target_include_directories(tilecheck_plots INTERFACE ..)
target_link_libraries(tilecheck_plots PRIVATE tilecheck tilecheck_core_headers)
target_link_libraries(tilecheck_command PRIVATE tilecheck_plots)

tilecheck_late_library(plots SOURCES draw_panel.cpp render.cpp LINKS PkgConfig::CAIRO JPEG::JPEG)
