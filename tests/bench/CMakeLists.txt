dumpi_add_shell_test(bench_summary summary_test.sh)

foreach(program read_calls read_callbacks read_events)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE undumpi)
endforeach()
dumpi_add_shell_test(bench_reader reader_test.sh)

if(MPI_C_FOUND)
    find_package(Threads REQUIRED)
    dumpi_add_mpi_program(call_loop call_loop.c)
    target_link_libraries(call_loop PRIVATE Threads::Threads)
    add_library(counter_floor MODULE counter_floor.c)
    target_link_libraries(counter_floor PRIVATE MPI::MPI_C)

    dumpi_add_shell_test(bench_call_loop call_loop_test.sh LABELS mpi threads)
endif()
