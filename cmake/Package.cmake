# The Debian package. tools/package builds it, and the tarball.
add_custom_command(OUTPUT tilecheck.bash DEPENDS tilecheck_command COMMAND tilecheck_command completion bash > tilecheck.bash)
add_custom_target(tilecheck_completion ALL DEPENDS tilecheck.bash)
install(FILES "${PROJECT_BINARY_DIR}/tilecheck.bash" RENAME tilecheck
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilecheck authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Unit tests for what an ML compiler did")
set(CPACK_PACKAGE_DESCRIPTION "Checks that a model fits, and what it costs, on a simulated IPU or your own compiler.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libgmock-dev, fonts-dejavu-core, libpq5")
set(CPACK_STRIP_FILES ON)
include(CPack)
