tilecheck_layer(report USES core)

# The kernel names are built into the library as one string.
file(READ timeline/kernel_names.ini kernel_names)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS timeline/kernel_names.ini)
file(CONFIGURE OUTPUT generated/kernel_names.inc CONTENT "R\"ini(@kernel_names@)ini\"\n" @ONLY)
target_include_directories(tilecheck_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
