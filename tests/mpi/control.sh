#!/usr/bin/env bash
# A program's own control of its trace, and what the footer says of the calls that were left out.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

echo "MPI_Default success" >dumpi.conf
run_untraced 1 mpi_control
expect_file chosen/run-*-0000.bin
expect_records chosen
expect_equal "$(query_info chosen '.traces[0].keyvals')" '{"early":"yes","mesh":"fine","solver":"cg"}'
expect_equal "$(query_info chosen '[.calls["MPI_" + ("Iprobe", "Request_get_status", "Test", "Testany", "Testall", "Testsome")]]
    | unique')" '[{"made":51,"recorded":1}]'
expect_equal "$(query_info chosen '[.calls.MPI_Barrier, .calls.MPI_Get_library_version]')" \
    '[{"made":5,"recorded":3},{"made":1,"recorded":0}]'
expect_contains "$(dumpi2ascii -F chosen/*.bin)" "MPI_Testany called 51 times and ignored 50 times"
expect_equal "$(grep -c hunter chosen/*.bin || true)" 0 "text that follows the levels 2 and 3"

enter_directory classic_levels
echo "MPI_Default success" >dumpi.conf
DUMPI_PCONTROL_ANNOTATIONS=enable run_untraced 1 mpi_control
expect_records chosen
