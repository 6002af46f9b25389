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

set(flavour no-mpi)
if(TARGET dumpi)
    set(flavour ${DUMPI_MPI_FAMILY})
endif()
set(CPACK_PACKAGE_FILE_NAME dumpi-${PROJECT_VERSION}-${flavour}-${CMAKE_SYSTEM_PROCESSOR})

# Recommends the installed Debian package that holds `file`, if there is one.
function(dumpi_recommend_owner_of file)
    get_filename_component(file "${file}" REALPATH)
    # dpkg may know a file under /usr/lib by its older place in /lib.
    string(REGEX REPLACE "^/usr/" "/" older_place "${file}")
    execute_process(COMMAND dpkg-query --search "${file}" "${older_place}" OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([a-z0-9.+-]+):")
        set(recommended ${recommended} ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
endfunction()

find_program(DUMPI_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(DUMPI_SHLIBDEPS)
if(DUMPI_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    string(REPLACE "-" "" CPACK_DEBIAN_PACKAGE_RELEASE 1+${flavour})
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

    # dpkg-shlibdeps sees neither the launcher nor what is loaded with dlopen.
    set(recommended "")
    if(TARGET dumpi)
        dumpi_recommend_owner_of("${MPIEXEC_EXECUTABLE}")
        foreach(library papi hwloc)
            find_library(DUMPI_RECOMMENDED_${library} ${library})
            mark_as_advanced(DUMPI_RECOMMENDED_${library})
            if(DUMPI_RECOMMENDED_${library})
                dumpi_recommend_owner_of(${DUMPI_RECOMMENDED_${library}})
            endif()
        endforeach()
    endif()
    foreach(library ZSTD OTF2 BABELTRACE JANSSON SIMGRID)
        if(DUMPI_WITH_${library} AND ${library}_LIBRARY)
            dumpi_recommend_owner_of(${${library}_LIBRARY})
        endif()
    endforeach()
    list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
endif()

include(CPack)
