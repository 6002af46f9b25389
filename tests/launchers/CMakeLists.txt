# Launchers are not built for a sanitizer's run-time library.
if(NOT DUMPI_SANITIZE)
    dumpi_add_shell_test(launchers_slurm slurm.sh LABELS mpi)
    dumpi_add_shell_test(launchers_hosts other_hosts.sh LABELS mpi)
endif()
