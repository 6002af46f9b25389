add_executable(list_events list_events.c promises.c truth.c)
target_link_libraries(list_events PRIVATE undumpi)

if(MPI_C_FOUND)
    file(GLOB sources CONFIGURE_DEPENDS random/*.c)
    dumpi_add_mpi_program(random_program ${sources})
    dumpi_add_shell_test(resolve_random random.sh LABELS mpi)
endif()
