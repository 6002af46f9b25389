dumpi_add_shell_test(manual_pages pages.sh)
dumpi_add_shell_test(manual_completion completion.sh)
dumpi_add_shell_test(manual_tutorial tutorial.sh LABELS mpi slow)
dumpi_add_shell_test(manual_layers layers.sh LABELS slow)
