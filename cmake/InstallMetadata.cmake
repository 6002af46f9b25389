# Installs what other builds use to find dumpi, and the manual. Each folder installs its own targets.

include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/dumpi)
install(EXPORT dumpi-targets NAMESPACE dumpi:: DESTINATION ${package_directory})
configure_package_config_file(cmake/dumpi-config.cmake.in package/dumpi-config.cmake
    INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(package/dumpi-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/dumpi-config.cmake
    ${PROJECT_BINARY_DIR}/package/dumpi-config-version.cmake DESTINATION ${package_directory})

# Paths start at the .pc file itself, so they hold after a move.
function(dumpi_install_pkg_config library description private_flags)
    file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
    string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
    file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
    file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/library.pc.in package/${library}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/package/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

dumpi_install_pkg_config(undumpi "Reads MPI traces" "-pthread -ldl")
if(TARGET dumpi)
    dumpi_install_pkg_config(dumpi "Traces the MPI calls of a program" "-pthread -ldl")
endif()

install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
