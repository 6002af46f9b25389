dumpi_add_shell_test(report_data data.sh)
dumpi_add_shell_test(report_long_run scale.sh ARGS 4 6000 7)
dumpi_add_shell_test(report_wide_run scale.sh ARGS 4096 8 3 LABELS slow)
dumpi_add_shell_test(report_browser browser.sh LABELS slow)
