# Launchers are not built for a sanitizer's run-time library.
if(DUMPI_SANITIZE)
    dumpi_add_skip(launchers "not with a sanitizer: Slurm and other hosts" mpi)
else()
    dumpi_add_shell_test(launchers_slurm slurm.sh LABELS mpi)
    dumpi_add_shell_test(launchers_hosts other_hosts.sh LABELS mpi)
endif()
