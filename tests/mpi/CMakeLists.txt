file(GLOB settings_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/wrappers/config/*.c)
dumpi_add_cmocka_test(mpi_settings LIBRARIES dumpi_common undumpi
    SOURCES settings_test.c ${settings_sources} ../../wrappers/support/notice.c ../../wrappers/support/text_file.c)
target_include_directories(mpi_settings PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)
target_compile_definitions(mpi_settings PRIVATE SHIPPED_CONF="${PROJECT_SOURCE_DIR}/dumpi.conf")

dumpi_add_cmocka_test(mpi_secret LIBRARIES dumpi_common SOURCES secret_test.c ../../wrappers/support/secret.c)
target_include_directories(mpi_secret PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)

dumpi_add_cmocka_test(mpi_hydra_and_flux LIBRARIES dumpi_common
    SOURCES launcher_test.c ../../wrappers/job/launcher.c ../../wrappers/support/text_file.c)
target_include_directories(mpi_hydra_and_flux PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)

dumpi_add_cmocka_test(mpi_clock LIBRARIES dumpi_common
    SOURCES clock_test.c ../../wrappers/recorder/clock.c ../../wrappers/support/text_file.c)
target_include_directories(mpi_clock PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)
target_link_options(mpi_clock PRIVATE LINKER:--wrap=clock_gettime)

if(NOT TARGET dumpi)
    return()
endif()

add_library(mpi_expect STATIC expect.c)
target_link_libraries(mpi_expect PUBLIC MPI::MPI_C)

# add_program(NAME [LIBRARY...]): builds NAME.c as mpi_NAME.
function(add_program name)
    dumpi_add_mpi_program(mpi_${name} ${name}.c)
    target_link_libraries(mpi_${name} PRIVATE mpi_expect ${ARGN})
endfunction()

# add_claims_test(NAME RANKS): for a program that needs no script of its own.
function(add_claims_test name ranks)
    add_program(${name})
    dumpi_add_shell_test(mpi_${name} claims.sh ARGS ${ranks} mpi_${name} LABELS mpi)
endfunction()

add_claims_test(requests 2)
add_claims_test(statuses 2)
add_claims_test(collectives 3)
add_claims_test(constants 1)

foreach(name fake_clock other_tool)
    add_library(mpi_${name} SHARED ${name}.c)
endforeach()
target_link_libraries(mpi_other_tool PRIVATE MPI::MPI_C)

add_program(barriers)
add_program(joined_groups)
add_program(life_cycle)
add_program(long_run mpi_fake_clock)
add_program(opening)
add_program(scale)
add_program(sessions)
add_program(spawn)
foreach(name life_cycle long_run partial scale sessions spawn)
    dumpi_add_shell_test(mpi_${name} ${name}.sh LABELS mpi)
endforeach()
dumpi_add_shell_test(mpi_exports exports.sh ARGS ${MPI_C_LIBRARIES} LABELS mpi)

add_program(paused_setup)
add_program(ring)
add_program(control dumpi)
foreach(name clocks conf control hosts names placement sites)
    dumpi_add_shell_test(mpi_${name} ${name}.sh LABELS mpi)
endforeach()

add_library(mpi_sites_library SHARED sites_library.c)
target_link_libraries(mpi_sites_library PRIVATE MPI::MPI_C)
add_program(sites mpi_sites_library)
set_property(TARGET mpi_sites mpi_sites_library APPEND PROPERTY COMPILE_OPTIONS -g -O0 -finstrument-functions)

find_package(Threads REQUIRED)
add_program(threads Threads::Threads)
add_program(cpu_times Threads::Threads)
add_program(leaks)
add_program(secrets dumpi)
foreach(name cpu_times leaks secrets)
    dumpi_add_shell_test(mpi_${name} ${name}.sh LABELS mpi)
endforeach()
dumpi_add_shell_test(mpi_threads threads.sh LABELS mpi threads)

find_library(PAPI_SDE_LIBRARY sde)
if(PAPI_SDE_LIBRARY)
    add_program(counters ${PAPI_SDE_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
    dumpi_add_shell_test(mpi_counters counters.sh LABELS mpi threads)
else()
    dumpi_add_skip(mpi_counters "PAPI's library of software events is not installed" mpi threads)
endif()

add_program(twin)
set(bindings mpif mpi_module mpi_f08_module)
set(probes F77_HEADER F90_MODULE F08_MODULE)
foreach(binding probe IN ZIP_LISTS bindings probes)
    if(MPI_Fortran_HAVE_${probe} AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
        dumpi_add_shell_test(mpi_fortran_${binding} fortran.sh ARGS ${binding} LABELS mpi)
    else()
        dumpi_add_skip(mpi_fortran_${binding} "gfortran cannot compile this binding" mpi)
    endif()
endforeach()
