dumpi_add_shell_test(manual_pages pages.sh)
dumpi_add_shell_test(manual_completion completion.sh)
dumpi_add_shell_test(manual_tutorial tutorial.sh LABELS mpi slow)
