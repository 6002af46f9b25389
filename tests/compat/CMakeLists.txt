dumpi_add_shell_test(compat_traces traces.sh)
dumpi_add_shell_test(compat_totals totals.sh)
dumpi_add_shell_test(compat_samples samples.sh)
