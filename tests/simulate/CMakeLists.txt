set(DUMPI_CODES_PREFIX "" CACHE PATH "An installed CODES, for the test that replays flattened traces in it")

add_executable(rendezvous rendezvous.c)
target_link_libraries(rendezvous PRIVATE undumpi)

dumpi_add_shell_test(simulate_random random.sh LABELS slow)
foreach(name flatten collectives replay convert smpirun corpus)
    dumpi_add_shell_test(simulate_${name} ${name}.sh)
endforeach()
dumpi_add_shell_test(simulate_scale scale.sh LABELS slow)

if(MPI_C_FOUND)
    dumpi_add_mpi_program(halos halos.c)
    dumpi_add_mpi_program(exotic_traffic exotic_traffic.c)
    dumpi_add_shell_test(simulate_halos halos.sh ARGS ${DUMPI_CODES_PREFIX} LABELS mpi slow)
    dumpi_add_shell_test(simulate_exotic exotic.sh LABELS mpi)
    dumpi_add_shell_test(simulate_programs programs.sh LABELS mpi)
endif()
