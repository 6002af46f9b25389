dumpi_add_shell_test(spread_jobs jobs.sh LABELS threads)
dumpi_add_shell_test(spread_digests digests.sh)

if(MPI_C_FOUND)
    add_library(watch_opens MODULE watch_opens.c)
    dumpi_add_shell_test(spread_processes processes.sh LABELS mpi)
    dumpi_add_shell_test(spread_mishaps mishaps.sh LABELS mpi)
    dumpi_add_shell_test(spread_exports exports.sh LABELS mpi)
endif()
