if(NOT MPI_C_FOUND)
    return()
endif()
include(Archive)
include(OptionalLibrary)
include(ProbeMpi)
find_package(Threads REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
# Open MPI hides the functions that the standard has removed, but old programs still call them.
set(mpi_definitions OMPI_OMIT_MPI1_COMPAT_DECLS=0)
dumpi_probe_mpi(${generated} ${mpi_definitions})

set(outputs traced.c traced_more.c prototypes.c traced.h natives.h quick.inc entries.inc fortran.inc wrap.flags)
list(TRANSFORM outputs PREPEND ${generated}/)
add_custom_command(OUTPUT ${outputs}
    COMMAND ${DUMPI_GENERATE} wrappers ${generated} ${generated}/mpi.i ${generated}/mpi.exports ${DUMPI_SCHEMA}
    DEPENDS dumpi_generate ${DUMPI_SCHEMA} ${generated}/mpi.i ${generated}/mpi.exports
    COMMENT "Generating the wrappers" VERBATIM)
add_custom_target(dumpi_wrappers DEPENDS ${outputs})

# What every part of the tracer is compiled with.
add_library(dumpi_inside INTERFACE)
target_include_directories(dumpi_inside INTERFACE . include ${generated})
target_compile_definitions(dumpi_inside INTERFACE ${mpi_definitions})
# Packing neighbouring stores into vector registers costs the wrappers more than it saves.
target_compile_options(dumpi_inside INTERFACE -Wno-deprecated-declarations -fno-tree-slp-vectorize)
target_link_libraries(dumpi_inside INTERFACE dumpi_common MPI::MPI_C)

function(dumpi_add_tracer_objects target)
    add_library(${target} OBJECT ${ARGN})
    target_link_libraries(${target} PRIVATE dumpi_inside)
    add_dependencies(${target} dumpi_wrappers)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS calls/*.c config/*.c control/*.c job/*.c objects/*.c recorder/*.c support/*.c)
dumpi_add_tracer_objects(dumpi_core ${sources} ${generated}/traced.c ${generated}/traced_more.c
    ${generated}/prototypes.c)
dumpi_optional_library(recorder/counters.c PAPI papi.h papi libpapi-dev "counters cannot be recorded")
dumpi_optional_library(job/placement.c HWLOC hwloc.h hwloc libhwloc-dev
    "cores, NUMA nodes and topologies are not recorded")

dumpi_add_tracer_objects(dumpi_shared_entries entry/shared.c entry/next.c entry/loading.c entry/signals.c)
# ThreadSanitizer calls sigaction() before it can run what it has instrumented.
if(DUMPI_SANITIZE MATCHES thread)
    set_source_files_properties(entry/signals.c entry/next.c recorder/bus_error.c support/module.c PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=thread)
endif()
dumpi_add_tracer_objects(dumpi_static_entries entry/static.c entry/linked.c)
dumpi_add_tracer_objects(dumpi_wrap_entries entry/wrap.c entry/linked.c)
target_compile_options(dumpi_wrap_entries PRIVATE -ffunction-sections)

# The soname is sst-dumpi's, whose library this one replaces.
add_library(dumpi SHARED $<TARGET_OBJECTS:dumpi_shared_entries> $<TARGET_OBJECTS:dumpi_core>)
set_target_properties(dumpi PROPERTIES SOVERSION 13 VERSION 13.1.0
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
target_link_libraries(dumpi PRIVATE dumpi_common MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
# With an unwinder of its own, it does not bring the system's libgcc_s into a program that needs a newer one.
target_link_options(dumpi PRIVATE -static-libgcc LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map
    LINKER:-z,nodelete)
target_include_directories(dumpi INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/common/generated>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(exports "libdumpi_*" "__cyg_profile_func_*")
dumpi_add_archive(dumpi_static OUTPUT_NAME dumpi OBJECTS dumpi_static_entries dumpi_core EXPORTS "MPI_*" ${exports})
dumpi_add_archive(dumpi_wrap OUTPUT_NAME dumpi_wrap OBJECTS dumpi_wrap_entries dumpi_core
    EXPORTS "__wrap_*" ${exports})

install(TARGETS dumpi EXPORT dumpi-targets LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/dumpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/dumpi.conf ${generated}/wrap.flags DESTINATION ${CMAKE_INSTALL_DATADIR}/dumpi)
