#!/usr/bin/env bash
# dumpi.conf in real jobs. settings_test.c has the details of its syntax.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

printf '\xef\xbb\xbf' >dumpi.conf
printf '%s\r\n' 'FileRoot = "my traces/a run"' "TIMESTAMP=Wall" "statuses 'disable'  # to save room" "mpi_comm_size Disable" \
    "calsites enable" "cputime exakt" "MPI_Send disable" >>dumpi.conf
DUMPI_MPI_SEND=enable DUMPI_MPI_COMM_RANK=disable run_traced 2 mpi_ring 2>errors
expect_lines "$(said errors)" \
    "dumpi: dumpi.conf:5: unknown key 'calsites' is ignored; did you mean 'callsites'?" \
    "dumpi: dumpi.conf:6: 'exakt' is no value for cputime, and is ignored; did you mean 'exact'?"
expect_file "my traces/a run-"*-0001.bin
expect_sound "my traces"
expect_equal "$(query_trace "my traces" 'map(.call[4:]) | unique | join(" ")')" "Finalize Init Recv Send"
expect_equal "$(query_trace "my traces" 'map([.start_ns > 0, .cpu_start_ns, .args.status]) | unique')" "[[true,null,null]]"

# DUMPI_CONF comes before the working directory, and the one warning needs no communication.
enter_directory named
echo "fileroot wrong" >dumpi.conf
printf '%s\n' "fileroot right" "timestamp none" "sync disable" "bogus" >other.conf
DUMPI_CONF=other.conf run_traced 2 mpi_barriers 2>errors
expect_lines "$(said errors)" "dumpi: other.conf:4: unknown key 'bogus' is ignored; share/dumpi/dumpi.conf lists the keys"
expect_file right-*-0001.bin
expect_equal "$(query_trace . '[length, (map(.end_ns) | max)]')" "[10,0]"

enter_directory missing
echo "fileroot fallback" >dumpi.conf
DUMPI_CONF=gone.conf run_traced 2 mpi_barriers 2>errors
expect_lines "$(said errors)" "dumpi: DUMPI_CONF: cannot read gone.conf: No such file or directory; trying ./dumpi.conf"
expect_file fallback-*-0001.bin
