if(NOT DUMPI_TRACERS)
    return()
endif()
include(Archive)
include(DefaultTracer)
include(OptionalLibrary)
find_package(Threads REQUIRED)

set(tracer_file libdumpi-tracer.so)

set(unwrapped_list ${PROJECT_SOURCE_DIR}/common/schema/unwrapped.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${unwrapped_list})
file(STRINGS ${unwrapped_list} unwrapped REGEX "^[^#]")
list(JOIN unwrapped "\",\"" unwrapped)
add_compile_definitions(DUMPI_UNWRAPPED="${unwrapped}")

# A compiler that links MPI into everything must not make it a dependency.
add_link_options(LINKER:--as-needed)
add_subdirectory(loader)

# What every part of a tracer is compiled with. Packing neighbouring stores into vector registers costs the wrappers
# more than it saves.
add_library(dumpi_inside INTERFACE)
target_include_directories(dumpi_inside INTERFACE . include)
target_compile_options(dumpi_inside INTERFACE -Wno-deprecated-declarations -fno-tree-slp-vectorize)
target_link_libraries(dumpi_inside INTERFACE dumpi_common)

# What does not include mpi.h is compiled once, and apart from the other headers that lie beside an MPI's.
file(GLOB sources CONFIGURE_DEPENDS calls/*.c objects/*.c job/describe.c job/host_tree.c job/job.c job/run_files.c
    job/sampling.c job/sync.c recorder/error_class.c)
file(GLOB neutral_sources CONFIGURE_DEPENDS config/*.c control/*.c job/*.c recorder/*.c support/*.c)
list(REMOVE_ITEM neutral_sources ${sources})
list(FILTER neutral_sources EXCLUDE REGEX "/linkage_[a-z]+\\.c$")
add_library(dumpi_neutral OBJECT ${neutral_sources})
target_link_libraries(dumpi_neutral PRIVATE dumpi_inside)
dumpi_optional_library(recorder/counters.c PAPI papi.h papi libpapi-dev "counters cannot be recorded")
dumpi_optional_library(job/placement.c HWLOC hwloc.h hwloc libhwloc-dev
    "cores, NUMA nodes and topologies are not recorded")
# ThreadSanitizer calls sigaction() before it can run what it has instrumented.
if(DUMPI_SANITIZE MATCHES thread)
    set_source_files_properties(recorder/bus_error.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()

# Generates the wrappers for one MPI, and makes the target NAME_inside that all of its tracer is compiled with.
function(dumpi_generate_wrappers name generated)
    set(probed ${PROJECT_BINARY_DIR}/mpi/${name})
    set(outputs traced.c traced_more.c prototypes.c traced.h natives.h quick.inc quick.c entries.inc fortran.inc
        wrap.flags)
    list(TRANSFORM outputs PREPEND ${generated}/)
    file(MAKE_DIRECTORY ${generated})
    add_custom_command(OUTPUT ${outputs}
        COMMAND ${DUMPI_GENERATE} wrappers ${generated} ${probed}/mpi.i ${probed}/mpi.exports ${DUMPI_SCHEMA}
        COMMAND ${CMAKE_COMMAND} -E copy ${generated}/wrap.flags
            ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/${name}/wrap.flags
        DEPENDS dumpi_generate ${DUMPI_SCHEMA} ${probed}/mpi.i ${probed}/mpi.exports
        COMMENT "Generating the wrappers for ${name}" VERBATIM)
    add_custom_target(${name}_wrappers DEPENDS ${outputs})

    add_library(${name}_inside INTERFACE)
    target_include_directories(${name}_inside INTERFACE ${generated})
    target_compile_definitions(${name}_inside INTERFACE ${DUMPI_MPI_DEFINITIONS} DUMPI_TRACER_NAME="${name}"
        DUMPI_MPI_PATH="${DUMPI_${name}_PATH}")
    target_link_libraries(${name}_inside INTERFACE dumpi_inside dumpi_mpi_${name})
endfunction()

function(dumpi_add_tracer_objects name part)
    add_library(${name}_${part} OBJECT ${ARGN})
    target_link_libraries(${name}_${part} PRIVATE ${name}_inside)
    add_dependencies(${name}_${part} ${name}_wrappers)
endfunction()

# What the loader loads. It is not linked to MPI: its references are made weak, and the loader binds them.
function(dumpi_add_shared_tracer name)
    set(combined ${CMAKE_CURRENT_BINARY_DIR}/${name}_shared.o)
    set(objects $<TARGET_OBJECTS:${name}_shared_entries> $<TARGET_OBJECTS:${name}_core>
        $<TARGET_OBJECTS:dumpi_neutral>)
    add_custom_command(OUTPUT ${combined}
        COMMAND ${CMAKE_LINKER} -r -o ${combined} ${objects}
        COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=*MPI* --weaken-symbol=ompi* --weaken-symbol=mpi*
            --weaken-symbol=!traced_* ${combined}
        DEPENDS ${name}_shared_entries ${name}_core dumpi_neutral ${objects}
        COMMENT "Combining the objects of the tracer ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    add_library(${name}_shared MODULE ${combined})
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
    set_target_properties(${name}_shared PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${tracer_file} LINKER_LANGUAGE C
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/${name} INSTALL_RPATH "" LINK_DEPENDS ${exports})
    target_link_libraries(${name}_shared PRIVATE dumpi_common Threads::Threads ${CMAKE_DL_LIBS})
    # With an unwinder of its own, it does not bring the system's libgcc_s into a program that needs a newer one.
    target_link_options(${name}_shared PRIVATE -static-libgcc LINKER:--version-script=${exports} LINKER:-z,now)
    install(TARGETS ${name}_shared LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/dumpi/${name} COMPONENT tracers)
    add_dependencies(dumpi ${name}_shared)
endfunction()

# tools/scripts/add-mpi builds and installs no more than this.
add_custom_target(tracers)
foreach(name IN LISTS DUMPI_TRACERS)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/${name})
    dumpi_generate_wrappers(${name} ${generated})
    dumpi_add_tracer_objects(${name} core ${sources} ${generated}/traced.c ${generated}/traced_more.c
        ${generated}/quick.c ${generated}/prototypes.c)
    dumpi_add_tracer_objects(${name} shared_entries entry/shared.c entry/loaded.c support/linkage_shared.c)
    dumpi_add_tracer_objects(${name} static_entries entry/static.c entry/linked.c support/linkage_static.c)
    dumpi_add_tracer_objects(${name} wrap_entries entry/wrap.c entry/linked.c support/linkage_static.c)
    target_compile_options(${name}_wrap_entries PRIVATE -ffunction-sections)

    dumpi_add_shared_tracer(${name})
    set(exports "libdumpi_*" "__cyg_profile_func_*")
    dumpi_add_archive(${name}_static OUTPUT_NAME dumpi TRACER ${name}
        OBJECTS ${name}_static_entries ${name}_core dumpi_neutral EXPORTS "MPI_*" ${exports})
    dumpi_add_archive(${name}_wrap OUTPUT_NAME dumpi_wrap TRACER ${name}
        OBJECTS ${name}_wrap_entries ${name}_core dumpi_neutral EXPORTS "__wrap_*" ${exports})
    install(FILES ${generated}/wrap.flags DESTINATION ${CMAKE_INSTALL_LIBDIR}/dumpi/${name} COMPONENT tracers)
    add_dependencies(tracers ${name}_shared ${name}_static ${name}_wrap)
endforeach()

# The loader would find a tracer that an earlier configuration has left.
file(GLOB present RELATIVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/*)
list(REMOVE_ITEM present ${DUMPI_TRACERS})
foreach(name IN LISTS present)
    file(REMOVE_RECURSE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/${name})
endforeach()

dumpi_install_default_link()
dumpi_link_to_default(${CMAKE_INSTALL_LIBDIR} libdumpi.a libdumpi_wrap.a)
dumpi_link_to_default(${CMAKE_INSTALL_DATADIR}/dumpi wrap.flags)
install(DIRECTORY include/dumpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/dumpi.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/dumpi)
