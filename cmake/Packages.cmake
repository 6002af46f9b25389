# `cpack` in the build directory makes a tarball, and a .deb where Debian's tools are installed.

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The dumpi project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_VENDOR "The dumpi project")
set(CPACK_PACKAGE_DESCRIPTION "Records every MPI call of a job, in files that sst-dumpi also reads,
and comes with a library and commands that read them.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/node_modules/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

set(flavour "")
if(NOT DUMPI_TRACERS)
    set(flavour -no-mpi)
endif()
set(CPACK_PACKAGE_FILE_NAME dumpi-${PROJECT_VERSION}${flavour}-${CMAKE_SYSTEM_PROCESSOR})

# Adds the installed Debian package that holds `file`, if there is one, to the list `packages`.
function(dumpi_add_owner packages file)
    get_filename_component(file "${file}" REALPATH)
    # dpkg may know a file under /usr/lib by its older place in /lib.
    string(REGEX REPLACE "^/usr/" "/" older_place "${file}")
    execute_process(COMMAND dpkg-query --search "${file}" "${older_place}" OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([a-z0-9.+-]+):")
        set(${packages} ${${packages}} ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
endfunction()

find_program(DUMPI_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(DUMPI_SHLIBDEPS)
if(DUMPI_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    # Above the 1+openmpi and 1+mpich of the packages that had one MPI each.
    string(REPLACE "-no-mpi" +nompi CPACK_DEBIAN_PACKAGE_RELEASE 2${flavour})
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

    # CPack's own list would warn of the tracers, which nothing links to.
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/package/shlibs ${PROJECT_BINARY_DIR}/package/triggers)
    set(shlibs "libundumpi 13 dumpi (>= ${PROJECT_VERSION})\n")
    if(DUMPI_TRACERS)
        string(APPEND shlibs "libdumpi 13 dumpi (>= ${PROJECT_VERSION})\n")
    endif()
    file(WRITE ${PROJECT_BINARY_DIR}/package/shlibs "${shlibs}")
    file(WRITE ${PROJECT_BINARY_DIR}/package/triggers "activate-noawait ldconfig\n")

    # dpkg-shlibdeps does not see what is loaded with dlopen.
    set(recommended "")
    get_property(libraries GLOBAL PROPERTY DUMPI_OPTIONAL_LIBRARIES)
    foreach(library IN LISTS libraries)
        dumpi_add_owner(recommended ${library})
    endforeach()
    list(REMOVE_DUPLICATES recommended)
    list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

    # Only dumpi-mpi is linked to an MPI, and whoever starts it has that one.
    set(mpis "")
    foreach(name IN LISTS DUMPI_TRACERS)
        dumpi_add_owner(mpis "${DUMPI_${name}_PATH}")
    endforeach()
    list(JOIN mpis ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
    list(TRANSFORM mpis PREPEND -x)
    set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/package/shlibdeps.cmake)
    file(WRITE ${CPACK_PROJECT_CONFIG_FILE} "set(SHLIBDEPS_EXECUTABLE \"${DUMPI_SHLIBDEPS};${mpis}\")\n")
endif()

include(CPack)
