# dumpi_probe_mpi(DIRECTORY DEFINITION...)
#
# Writes what the generator needs to know about the MPI: mpi.i, its header with the macros kept, and mpi.exports, the
# symbols of its libraries. Sets DUMPI_MPI_FAMILY to openmpi, mpich or mpi.
function(dumpi_probe_mpi directory)
    file(CONFIGURE OUTPUT ${directory}/probe.c CONTENT "#include <mpi.h>\n")
    list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
    set(definitions ${ARGN} ${MPI_C_COMPILE_DEFINITIONS})
    list(TRANSFORM definitions PREPEND -D)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -std=c11 -E -dD ${includes} ${definitions} ${directory}/probe.c
        OUTPUT_VARIABLE header ERROR_VARIABLE errors RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "Cannot preprocess mpi.h:\n${errors}")
    endif()
    # Empty where the compiler itself links MPI; the generator then goes by the header.
    set(exports "")
    foreach(library IN LISTS MPI_C_LIBRARIES)
        execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${library} OUTPUT_VARIABLE symbols ERROR_QUIET)
        string(APPEND exports "${symbols}")
    endforeach()
    file(WRITE ${directory}/mpi.i.new "${header}")
    file(WRITE ${directory}/mpi.exports.new "${exports}")
    configure_file(${directory}/mpi.i.new ${directory}/mpi.i COPYONLY)
    configure_file(${directory}/mpi.exports.new ${directory}/mpi.exports COPYONLY)

    set(family mpi)
    if(header MATCHES "#define OPEN_MPI ")
        set(family openmpi)
    elseif(header MATCHES "#define MPICH ")
        set(family mpich)
    endif()
    set(DUMPI_MPI_FAMILY ${family} CACHE INTERNAL "")
endfunction()
