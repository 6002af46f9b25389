add_executable(list_events list_events.c promises.c truth.c)
target_link_libraries(list_events PRIVATE undumpi)
add_executable(halo_run halo_run.c)
target_link_libraries(halo_run PRIVATE dumpi_common)

dumpi_add_example(resolve_example resolve.md)

dumpi_add_shell_test(resolve_scale scale.sh LABELS slow)
foreach(name messages collectives classic example every_command)
    dumpi_add_shell_test(resolve_${name} ${name}.sh)
endforeach()

if(TARGET fuzz_parsers)
    add_executable(fuzz_resolve fuzz_resolve.c nonsense.c promises.c)
    target_link_libraries(fuzz_resolve PRIVATE fuzz_parsers)
    target_link_options(fuzz_resolve PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_resolve list_events scripted_trace dumpi_command)
    dumpi_add_shell_test(fuzz_resolve fuzz.sh ARGS -runs=300 LABELS fuzz)
else()
    # Never built: it tells clang-tidy and editors how these files compile.
    add_library(fuzz_resolve_source OBJECT EXCLUDE_FROM_ALL fuzz_resolve.c nonsense.c)
    target_link_libraries(fuzz_resolve_source PRIVATE undumpi dumpi_common)
endif()

if(MPI_C_FOUND)
    file(GLOB sources CONFIGURE_DEPENDS random/*.c)
    dumpi_add_mpi_program(random_program ${sources})
    dumpi_add_shell_test(resolve_random random.sh LABELS mpi)
endif()
