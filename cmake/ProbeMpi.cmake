# dumpi_probe_mpi(RESULT WRAPPER)
#
# For the MPI that FindMPI's variables describe, sets RESULT to the name of its tracer, such as openmpi-4.1. The loader
# goes by the part before the first hyphen. A name that is new is added to DUMPI_TRACERS, with:
#   dumpi_mpi_NAME      a target that has its headers, and dumpi_mpi_NAME_library one that links it as well
#   DUMPI_NAME_WRAPPER  its C wrapper
#   DUMPI_NAME_PATH     its library, ending in the soname; empty where the compiler itself links MPI
#   mpi/NAME/           in the build directory, for the generator: mpi.i, its header with the macros kept, and
#                       mpi.exports, the symbols of its libraries

include(OptionalLibrary)

# Open MPI hides the functions that the standard has removed, but old programs still call them.
set(DUMPI_MPI_DEFINITIONS OMPI_OMIT_MPI1_COMPAT_DECLS=0)

function(dumpi_name_tracer result header path)
    set(version " +\"?([0-9]+\\.[0-9]+)")
    get_filename_component(name "${path}" NAME)
    set(name other-${name})
    if(NOT header MATCHES "MPI_Fint" AND header MATCHES "#define MPI_ABI_VERSION +([0-9]+)")
        set(name abi-${CMAKE_MATCH_1})
    elseif(header MATCHES "#define OMPI_MAJOR_VERSION +([0-9]+).*#define OMPI_MINOR_VERSION +([0-9]+)")
        set(name openmpi-${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
    elseif(header MATCHES "#define I_MPI_VERSION${version}")
        set(name mpich-intel-${CMAKE_MATCH_1})
    elseif(header MATCHES "#define MVAPICH2?_VERSION${version}")
        set(name mpich-mvapich-${CMAKE_MATCH_1})
    elseif(header MATCHES "#define MPICH_VERSION${version}")
        set(name mpich-${CMAKE_MATCH_1})
    endif()
    set(${result} ${name} PARENT_SCOPE)
endfunction()

function(dumpi_write_if_changed file content)
    file(WRITE ${file}.new "${content}")
    configure_file(${file}.new ${file} COPYONLY)
endfunction()

function(dumpi_probe_mpi result wrapper)
    set(probe ${PROJECT_BINARY_DIR}/mpi/probe.c)
    file(CONFIGURE OUTPUT ${probe} CONTENT "#include <mpi.h>\n")
    list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
    set(definitions ${DUMPI_MPI_DEFINITIONS} ${MPI_C_COMPILE_DEFINITIONS})
    list(TRANSFORM definitions PREPEND -D)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -std=c11 -E -dD ${includes} ${definitions} ${probe}
        OUTPUT_VARIABLE header ERROR_VARIABLE errors RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "Cannot preprocess the mpi.h of ${wrapper}:\n${errors}")
    endif()
    # Empty where the compiler itself links MPI; the generator then goes by the header.
    set(exports "")
    set(path "")
    foreach(library IN LISTS MPI_C_LIBRARIES)
        execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${library} OUTPUT_VARIABLE symbols ERROR_QUIET)
        string(APPEND exports "${symbols}")
        if(NOT path AND symbols MATCHES " PMPI_Init[@\n]")
            dumpi_path_by_soname(path ${library})
        endif()
    endforeach()

    dumpi_name_tracer(name "${header}" "${path}")
    set(${result} ${name} PARENT_SCOPE)
    if(name IN_LIST DUMPI_TRACERS)
        return()
    endif()
    set(DUMPI_TRACERS ${DUMPI_TRACERS} ${name} CACHE INTERNAL "")
    set(DUMPI_${name}_PATH "${path}" CACHE INTERNAL "")
    set(DUMPI_${name}_WRAPPER "${wrapper}" CACHE INTERNAL "")
    dumpi_write_if_changed(${PROJECT_BINARY_DIR}/mpi/${name}/mpi.i "${header}")
    dumpi_write_if_changed(${PROJECT_BINARY_DIR}/mpi/${name}/mpi.exports "${exports}")

    add_library(dumpi_mpi_${name} INTERFACE)
    target_include_directories(dumpi_mpi_${name} SYSTEM INTERFACE ${MPI_C_INCLUDE_DIRS})
    target_compile_definitions(dumpi_mpi_${name} INTERFACE ${MPI_C_COMPILE_DEFINITIONS})
    add_library(dumpi_mpi_${name}_library INTERFACE)
    target_link_libraries(dumpi_mpi_${name}_library INTERFACE dumpi_mpi_${name} ${MPI_C_LIBRARIES})
    if(MPI_C_LINK_FLAGS)
        target_link_options(dumpi_mpi_${name}_library INTERFACE "SHELL:${MPI_C_LINK_FLAGS}")
    endif()
    message(STATUS "Building the tracer ${name} for ${wrapper}")
endfunction()
