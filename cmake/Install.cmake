# What `cmake --install` puts in place. The tree can be moved afterwards.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tilecheck")
set(schema_folder "${CMAKE_INSTALL_DATADIR}/tilecheck")

file(RELATIVE_PATH library_from_command "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(tilecheck_command PROPERTIES INSTALL_RPATH "$ORIGIN/${library_from_command}")
install(TARGETS tilecheck tilecheck_command EXPORT tilecheckTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
get_property(late_libraries GLOBAL PROPERTY TILECHECK_LATE_LIBRARIES)
install(TARGETS ${late_libraries} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(TARGETS tilecheck_testing tilecheck_main EXPORT tilecheckTestingTargets)

get_property(includes GLOBAL PROPERTY TILECHECK_PUBLIC_INCLUDES)
list(TRANSFORM includes APPEND /tilecheck)
install(DIRECTORY ${includes} TYPE INCLUDE)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS framework/*.capnp framework/*.schema.json)
install(FILES ${schemas} DESTINATION "${schema_folder}")
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DOCDIR}/docs")
install(FILES LICENSE TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)

configure_package_config_file(cmake/tilecheckConfig.cmake.in tilecheckConfig.cmake
                              INSTALL_DESTINATION "${package_folder}" PATH_VARS schema_folder)
write_basic_package_version_file(tilecheckConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tilecheckTargets NAMESPACE tilecheck:: DESTINATION "${package_folder}")
install(EXPORT tilecheckTestingTargets NAMESPACE tilecheck:: DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/tilecheckConfig.cmake" "${PROJECT_BINARY_DIR}/tilecheckConfigVersion.cmake"
              cmake/TilecheckSuite.cmake cmake/TilecheckDiscover.cmake
        DESTINATION "${package_folder}")
