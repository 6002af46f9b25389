# Finds the MPIs to trace. The first is the default one, which the tests use. Its C wrapper alone chooses it; the
# launcher follows from the wrapper.

set(DUMPI_MPI AUTO CACHE STRING "Build the tracer: AUTO (if an MPI is found), ON or OFF")
set_property(CACHE DUMPI_MPI PROPERTY STRINGS AUTO ON OFF)
set(DUMPI_TRACERS "" CACHE INTERNAL "")

# Sets the cache variable `result` to the first of the remaining names that belongs to the same MPI as the C
# wrapper. Debian keeps several MPIs in one directory, tells them apart by a suffix (mpicc.mpich), and lets
# plain mpicc and mpiexec point to different ones; so follow the links as far as they are called mpicc.
function(dumpi_find_mpi_sibling result)
    set(wrapper ${MPI_C_COMPILER})
    set(link ${wrapper})
    while(IS_SYMLINK "${link}")
        get_filename_component(directory ${link} DIRECTORY)
        file(READ_SYMLINK ${link} link)
        get_filename_component(link ${link} ABSOLUTE BASE_DIR ${directory})
        if(link MATCHES "/mpicc[^/]*$")
            set(wrapper ${link})
        endif()
    endwhile()
    get_filename_component(directory "${wrapper}" DIRECTORY)
    set(names ${ARGN})
    if(wrapper MATCHES "/mpicc([.-][^/]+)$")
        list(TRANSFORM names APPEND ${CMAKE_MATCH_1})
    endif()
    find_program(${result} NAMES ${names} PATHS ${directory} NO_DEFAULT_PATH)
endfunction()

if(NOT DUMPI_MPI)
    message(STATUS "DUMPI_MPI is off: building the reader and the tools, but no tracer")
    return()
endif()

if(MPI_C_COMPILER)
    get_filename_component(mpi_wrapper ${MPI_C_COMPILER} PROGRAM)
    if(NOT EXISTS "${mpi_wrapper}")
        message(FATAL_ERROR "MPI_C_COMPILER is ${MPI_C_COMPILER}, but there is no such program")
    endif()
    # FindMPI would keep the old MPI's headers and libraries.
    if(DUMPI_CONFIGURED_MPI AND NOT DUMPI_CONFIGURED_MPI STREQUAL mpi_wrapper)
        message(FATAL_ERROR "This build directory is for ${DUMPI_CONFIGURED_MPI}. "
            "Use another one for ${mpi_wrapper}.")
    endif()
    set(MPI_C_COMPILER ${mpi_wrapper} CACHE FILEPATH "The MPI's C compiler wrapper" FORCE)
endif()

set(mpi_given_launcher "${MPIEXEC_EXECUTABLE}")
find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
    set(DUMPI_CONFIGURED_MPI "${MPI_C_COMPILER}" CACHE INTERNAL "")
    dumpi_find_mpi_sibling(DUMPI_MPI_LAUNCHER mpiexec mpirun)
    mark_as_advanced(DUMPI_MPI_LAUNCHER)
    if(DUMPI_MPI_LAUNCHER AND NOT mpi_given_launcher)
        set(MPIEXEC_EXECUTABLE ${DUMPI_MPI_LAUNCHER} CACHE FILEPATH "The MPI's launcher" FORCE)
    endif()
    include(ProbeMpi)
    dumpi_probe_mpi(DUMPI_DEFAULT_TRACER ${MPI_C_COMPILER})
    string(REGEX REPLACE "-.*" "" family ${DUMPI_DEFAULT_TRACER})
    set(DUMPI_MPI_FAMILY ${family} CACHE INTERNAL "")
    include(OtherMpis)
elseif(DUMPI_MPI STREQUAL "AUTO" AND NOT mpi_wrapper)
    message(STATUS "No MPI found: building the reader and the tools, but no tracer")
    unset(MPI_C_COMPILER CACHE)
else()
    message(FATAL_ERROR "No working MPI found. Name its C wrapper with -DMPI_C_COMPILER=, "
        "or build only the reader and the tools with -DDUMPI_MPI=OFF.")
endif()
